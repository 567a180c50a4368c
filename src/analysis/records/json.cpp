#include "records/json.h"

#include "records/journal.h"

#include <llvm/Support/FormatVariadic.h>

namespace ferry::records {

namespace json = llvm::json;

namespace {

// A path may hold any bytes, and JSON only UTF-8.
json::Value text(std::string_view bytes) { return json::isUTF8(bytes) ? std::string(bytes) : json::fixUTF8(bytes); }

json::Object objectAt(const Place &place) {
  return json::Object{{"file", text(place.file)}, {"line", place.line}, {"column", place.column}};
}

bool readPlace(json::ObjectMapper &object, Place &place) {
  return object && object.map("file", place.file) && object.map("line", place.line) &&
         object.map("column", place.column);
}

bool readRanks(json::ObjectMapper &object, std::set<int> &ranks) {
  std::vector<int> list;
  const bool read = object.map("ranks", list);
  ranks = {list.begin(), list.end()};
  return read;
}

constexpr std::array<std::pair<llvm::StringLiteral, std::int64_t Counters::*>, 6> counterFields{
    {{"calls", &Counters::calls},
     {"nanoseconds", &Counters::nanoseconds},
     {"bytesToDevice", &Counters::bytesToDevice},
     {"bytesFromDevice", &Counters::bytesFromDevice},
     {"peakDeviceBytes", &Counters::peakDeviceBytes},
     {"bytesWasted", &Counters::bytesWasted}}};

std::string lineOf(const json::Value &value) { return llvm::formatv("{0}\n", value); }

} // namespace

static bool fromJSON(const json::Value &value, Finding::Step &step, json::Path path) {
  json::ObjectMapper object(value, path);
  return readPlace(object, step.place) && object.map("role", step.role) && object.map("detail", step.detail);
}

static bool fromJSON(const json::Value &value, Finding::Bytes &bytes, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("begin", bytes.begin) && object.map("end", bytes.end);
}

json::Value toJSON(const Finding &finding) {
  json::Array steps;
  for (const Finding::Step &step : finding.steps) {
    json::Object object = objectAt(step.place);
    object["role"] = text(step.role);
    object["detail"] = text(step.detail);
    steps.push_back(std::move(object));
  }
  json::Object object = objectAt(finding.place);
  object["kind"] = text(finding.kindName());
  object["variable"] = text(finding.variable);
  object["message"] = text(finding.message);
  object["fix"] = text(finding.fix);
  object["places"] = std::move(steps);
  object["bytes"] = json::Object{{"begin", finding.bytes.begin}, {"end", finding.bytes.end}};
  object["elementBytes"] = finding.elementBytes;
  object["lowerBound"] = finding.firstElement;
  if (finding.elementBytes > 0)
    object["elements"] = json::Object{{"first", finding.elements().first}, {"last", finding.elements().second}};
  object["count"] = finding.count;
  object["device"] = finding.device;
  object["ranks"] = json::Array(finding.ranks);
  return object;
}

bool fromJSON(const json::Value &value, Finding &finding, json::Path path) {
  json::ObjectMapper object(value, path);
  std::string kind;
  if (!readPlace(object, finding.place) || !object.map("kind", kind)) return false;
  if (!Finding::kindNamed(kind)) {
    path.field("kind").report("unknown kind");
    return false;
  }
  finding.kind = *Finding::kindNamed(kind);
  return object.map("variable", finding.variable) && object.map("message", finding.message) &&
         object.map("fix", finding.fix) && object.map("places", finding.steps) && object.map("bytes", finding.bytes) &&
         object.map("elementBytes", finding.elementBytes) && object.map("lowerBound", finding.firstElement) &&
         object.map("count", finding.count) && object.map("device", finding.device) && readRanks(object, finding.ranks);
}

json::Value toJSON(const ProfileRow &row) {
  json::Object object = objectAt(row.place);
  object["construct"] = text(row.construct);
  if (!row.waste.empty()) {
    object["waste"] = text(row.waste);
    object["variable"] = text(row.variable);
    object["fix"] = text(row.fix);
  }
  for (const auto &[name, field] : counterFields) object[name] = row.counters.*field;
  object["ranks"] = json::Array(row.ranks);
  return object;
}

bool fromJSON(const json::Value &value, ProfileRow &row, json::Path path) {
  json::ObjectMapper object(value, path);
  return readPlace(object, row.place) && object.map("construct", row.construct) &&
         object.mapOptional("waste", row.waste) && object.mapOptional("variable", row.variable) &&
         object.mapOptional("fix", row.fix) && readRanks(object, row.ranks) &&
         std::ranges::all_of(counterFields,
                             [&](auto &each) { return object.map(each.first, row.counters.*each.second); });
}

std::string jsonString(std::string_view bytes) { return llvm::formatv("{0}", text(bytes)); }

void Journal::write(std::size_t id, const Finding &finding) { append(lineOf(json::Array{id, toJSON(finding)})); }

void Journal::write(std::size_t id, const ProfileRow &row) { append(lineOf(json::Array{id, toJSON(row)})); }

} // namespace ferry::records
