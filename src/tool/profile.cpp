#include "tool/profile.h"

#include "records/rank.h"
#include "support/analysis.h"
#include "support/report.h"
#include "tool/recording.h"
#include "tool/report_files.h"

#include <fmt/core.h>

#include <map>
#include <span>

namespace ferry::tool {
namespace {

using records::Counters;
using Cells = std::vector<std::string>;

constexpr std::size_t mostLinesShown = 30;

void add(Counters &sum, const Counters &more) {
  sum.calls += more.calls;
  sum.nanoseconds += more.nanoseconds;
  sum.bytesToDevice += more.bytesToDevice;
  sum.bytesFromDevice += more.bytesFromDevice;
  sum.bytesWasted += more.bytesWasted;
  sum.peakDeviceBytes = std::max(sum.peakDeviceBytes, more.peakDeviceBytes);
}

std::string scaled(std::int64_t value, double step, std::initializer_list<const char *> units) {
  if (value == 0) return "-";
  auto amount = static_cast<double>(value);
  const auto *unit = units.begin();
  for (; amount >= step && unit + 1 != units.end(); ++unit) amount /= step;
  return unit == units.begin() ? fmt::format("{} {}", value, *unit) : fmt::format("{:.1f} {}", amount, *unit);
}

std::string bytes(std::int64_t count) { return scaled(count, 1024, {"B", "KiB", "MiB", "GiB", "TiB"}); }

// The folders are left out unless two files have the same name.
std::string placeOf(const ProfileRow &row, std::span<const ProfileRow> all) {
  const auto nameOf = [](const ProfileRow &each) {
    return std::string_view(each.place.file).substr(each.place.file.rfind('/') + 1);
  };
  const bool ambiguous = std::ranges::any_of(
      all, [&](const ProfileRow &other) { return other.place.file != row.place.file && nameOf(other) == nameOf(row); });
  const std::string file = printable(ambiguous ? row.place.file : nameOf(row));
  return row.place.known() ? fmt::format("{}:{}", file, row.place.line) : file;
}

// `alignments` has '<' or '>' for each column.
std::string table(const std::vector<Cells> &lines, std::string_view alignments) {
  std::vector<std::size_t> widths(alignments.size());
  for (const Cells &cells : lines)
    for (std::size_t column = 0; column < cells.size(); ++column)
      widths[column] = std::max(widths[column], cells[column].size());
  std::string text;
  for (const Cells &cells : lines) {
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::string padding(widths[column] - cells[column].size(), ' ');
      text += (alignments[column] == '<' ? cells[column] + padding : padding + cells[column]) + "  ";
    }
    text.replace(text.find_last_not_of(' ') + 1, std::string::npos, "\n");
  }
  return text;
}

Cells cellsOf(std::string place, std::string construct, const Counters &counters) {
  return {std::move(place),
          std::move(construct),
          std::to_string(counters.calls),
          scaled(counters.nanoseconds, 1000, {"ns", "us", "ms", "s"}),
          bytes(counters.bytesToDevice),
          bytes(counters.bytesFromDevice),
          bytes(counters.peakDeviceBytes)};
}

std::string describeConstructs(std::span<const ProfileRow> rows) {
  std::vector<Cells> lines{{"place", "construct", "calls", "time", "to device", "from device", "peak memory"}};
  Counters total, rest;
  std::set<int> ranks;
  std::size_t count = 0;
  for (const ProfileRow &row : rows) {
    if (!row.waste.empty()) continue;
    add(total, row.counters);
    ranks.insert(row.ranks.begin(), row.ranks.end());
    if (++count <= mostLinesShown)
      lines.push_back(cellsOf(placeOf(row, rows), printable(row.construct), row.counters));
    else
      add(rest, row.counters);
  }
  if (count > mostLinesShown) lines.push_back(cellsOf(fmt::format("{} more", count - mostLinesShown), "", rest));
  lines.push_back(cellsOf("total", describeRanks(ranks), total));
  return table(lines, "<<>>>>>");
}

std::string describeWaste(std::span<const ProfileRow> rows) {
  std::vector<Cells> lines{{"place", "waste", "variable", "times", "would save", "fix"}};
  std::size_t count = 0;
  for (const ProfileRow &row : rows)
    if (!row.waste.empty() && ++count <= mostLinesShown)
      lines.push_back({placeOf(row, rows), printable(row.waste), row.variable.empty() ? "?" : printable(row.variable),
                       std::to_string(row.counters.calls), bytes(row.counters.bytesWasted), printable(row.fix)});
  if (count > mostLinesShown) lines.push_back({fmt::format("{} more", count - mostLinesShown)});
  return count == 0 ? "" : '\n' + table(lines, "<<<>><");
}

} // namespace

std::vector<ProfileRow> fold(const std::vector<ProfileRow> &rows) {
  constexpr std::string_view inLoop = ProfileRow::wasteNames[static_cast<int>(ProfileRow::Waste::AllocatedInLoop)];
  std::map<std::tuple<std::string, unsigned, std::string, std::string, std::string>, ProfileRow> byPlace;
  for (const ProfileRow &row : rows) {
    // Twice is not yet a loop.
    if (row.counters.calls < (row.waste == inLoop ? 2 : 1)) continue;
    const auto [slot, isNew] =
        byPlace.try_emplace({row.place.file, row.place.line, row.construct, row.waste, row.variable}, row);
    if (isNew) continue;
    add(slot->second.counters, row.counters);
    slot->second.ranks.insert(row.ranks.begin(), row.ranks.end());
  }
  std::vector<ProfileRow> folded;
  folded.reserve(byPlace.size());
  for (auto &[key, row] : byPlace) folded.push_back(std::move(row));
  std::ranges::sort(folded, {}, [](const ProfileRow &row) {
    return std::tuple(!row.waste.empty(), -row.counters.nanoseconds, -row.counters.bytesWasted,
                      std::string_view(row.place.file), row.place.line, std::string_view(row.variable));
  });
  return folded;
}

std::string describe(const std::vector<ProfileRow> &rows) { return describeConstructs(rows) + describeWaste(rows); }

int runProfile(const ProfileOptions &options, const Command &command) {
  const std::string timeline = records::forThisRank(options.timeline);
  const std::string summary = records::forThisRank(records::withTag(options.timeline, "summary"));
  probeOutput(timeline);
  probeOutput(summary);
  // Each process adds its own rank to the name.
  setenv(Analysis::timelineVariable, std::filesystem::absolute(options.timeline).c_str(), 1);

  Recording recording(command, Analysis::profileVariable);
  if (const auto journals = recording.journals(); !journals.empty()) {
    const std::vector<ProfileRow> rows = fold(readRows(journals));
    const bool ranksInside =
        !records::launcherRank() && std::ranges::any_of(rows, [](auto &row) { return !row.ranks.empty(); });
    printToStderr(fmt::format("{}\nferry profile: timeline in {}, summary in {}\n", describe(rows),
                              printable(ranksInside ? records::withTag(timeline, "rank*") : timeline),
                              printable(summary)));
    writeRows(summary, rows);
  }
  return recording.passOnStatus();
}

} // namespace ferry::tool
