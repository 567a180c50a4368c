#include "tool/report_files.h"

#include "records/journal.h"
#include "records/json.h"
#include "support/fail.h"
#include "tool/text_file.h"

#include <llvm/Support/FormatVariadic.h>

#include <cstring>
#include <fstream>
#include <map>

namespace ferry::tool {
namespace {

namespace json = llvm::json;

constexpr int formatVersion = 1;

template <class Record> std::map<std::int64_t, Record> readJournal(const std::filesystem::path &path) {
  std::map<std::int64_t, Record> records;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    // The last line is cut short if the program was killed while writing it.
    const auto value = llvm::expectedToOptional(json::parse(line));
    const json::Array *pair = value ? value->getAsArray() : nullptr;
    json::Path::Root root;
    Record record;
    if (pair && pair->size() == 2 && fromJSON((*pair)[1], record, root))
      records[(*pair)[0].getAsInteger().value_or(0)] = std::move(record);
  }
  return records;
}

void write(const std::string &path, const std::string &text, std::ios::openmode mode = std::ios::out) {
  if (!(std::ofstream(path, mode) << text << std::flush))
    fail(Error::Kind::Unavailable, "cannot write {}: {}", path, std::strerror(errno));
}

template <class Record> void writeReport(const std::string &path, const char *key, const std::vector<Record> &records) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  json::OStream out(stream, 2);
  out.object([&] {
    out.attribute("version", formatVersion);
    out.attribute(key, json::Array(records));
  });
  write(path, text + '\n');
}

template <class Record>
bool append(const json::Object &report, const char *key, std::optional<std::vector<Record>> &records,
            const std::string &path) {
  const json::Value *list = report.get(key);
  if (!list) return false;
  std::vector<Record> added;
  json::Path::Root root(key);
  if (!fromJSON(*list, added, root))
    fail(Error::Kind::Program, "{} is damaged: {}", path, llvm::toString(root.getError()));
  if (!records) records.emplace();
  records->insert(records->end(), added.begin(), added.end());
  return true;
}

} // namespace

std::vector<Finding> readFindings(const std::vector<std::filesystem::path> &journals) {
  std::vector<Finding> findings;
  for (const auto &journal : journals)
    for (auto &[id, finding] : readJournal<Finding>(journal)) findings.push_back(std::move(finding));
  return findings;
}

std::vector<ProfileRow> readRows(const std::vector<std::filesystem::path> &journals) {
  std::vector<ProfileRow> rows;
  for (const auto &journal : journals) {
    std::ifstream counters(records::Journal::countersOf(journal.string()), std::ios::binary);
    for (auto &[id, row] : readJournal<ProfileRow>(journal)) {
      counters.seekg(id * static_cast<std::streamoff>(sizeof row.counters));
      if (counters.read(reinterpret_cast<char *>(&row.counters), sizeof row.counters)) rows.push_back(std::move(row));
    }
  }
  return rows;
}

void probeOutput(const std::string &path) {
  const bool existed = std::filesystem::exists(std::filesystem::symlink_status(path));
  write(path, "", std::ios::app);
  if (!existed) std::filesystem::remove(path);
}

void writeFindings(const std::string &path, const std::vector<Finding> &findings) {
  writeReport(path, "findings", findings);
}

void writeRows(const std::string &path, const std::vector<ProfileRow> &rows) { writeReport(path, "rows", rows); }

void Reports::read(const std::string &path) {
  const TextFile file(path);
  if (file.text().starts_with(R"({"traceEvents")")) return;

  auto value = json::parse(file.text());
  if (!value) fail(Error::Kind::Program, "{} is not JSON: {}", path, llvm::toString(value.takeError()));
  const json::Object *report = value->getAsObject();
  if (!report || report->getInteger("version") != formatVersion ||
      !(append(*report, "findings", findings, path) || append(*report, "rows", rows, path)))
    fail(Error::Kind::Program, "{} is not a report of 'ferry check' or 'ferry profile' in version {}", path,
         formatVersion);
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const unsigned char byte : text)
    shown += std::iscntrl(byte) ? fmt::format("\\x{:02x}", byte) : std::string(1, byte);
  return shown;
}

std::string describeRanks(const std::set<int> &ranks) {
  std::string text;
  for (const int rank : ranks) {
    if (!ranks.contains(rank - 1))
      text += fmt::format("{}{}", text.empty() ? (ranks.size() == 1 ? "rank " : "ranks ") : ", ", rank);
    else if (!ranks.contains(rank + 1))
      text += fmt::format("-{}", rank);
  }
  return text;
}

} // namespace ferry::tool
