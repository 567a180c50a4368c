#include "tool/check.h"

#include "records/rank.h"
#include "support/analysis.h"
#include "support/report.h"
#include "tool/check_suppressions.h"
#include "tool/recording.h"
#include "tool/report_files.h"

#include <fmt/core.h>

#include <map>
#include <ranges>

namespace ferry::tool {
namespace {

std::string describe(const Place &place) {
  std::string text = printable(place.file);
  if (place.known()) text += fmt::format(":{}", place.line);
  if (place.known() && place.column != 0) text += fmt::format(":{}", place.column);
  return text;
}

std::string describeRange(const char *noun, std::int64_t first, std::int64_t last) {
  return first == last ? fmt::format("{} {}", noun, first) : fmt::format("{}s {} to {}", noun, first, last);
}

std::string describeExtent(const Finding &finding) {
  std::string text = describeRange("byte", finding.bytes.begin, finding.bytes.end - 1);
  if (finding.elementBytes > 0)
    text = fmt::format("{} ({})", describeRange("element", finding.elements().first, finding.elements().second), text);
  text += fmt::format(", device {}", finding.device);
  if (!finding.ranks.empty()) text += ", " + describeRanks(finding.ranks);
  if (finding.count > 1) text += fmt::format(", {} times", finding.count);
  return text;
}

std::string describe(const Finding &finding) {
  std::string text =
      fmt::format("{}{}ferry: {}: {}\n  {}\n", describe(finding.place), finding.place.file.empty() ? "" : ": ",
                  finding.kindName(), printable(finding.message), describeExtent(finding));
  std::size_t widest = 0;
  for (const Finding::Step &step : finding.steps) widest = std::max(widest, step.role.size());
  for (const Finding::Step &step : finding.steps)
    text += fmt::format("  {} here:{} {}{}\n", printable(step.role), std::string(widest - step.role.size(), ' '),
                        describe(step.place), step.detail.empty() ? "" : " (" + printable(step.detail) + ')');
  return text + fmt::format("  fix: {}\n\n", printable(finding.fix));
}

} // namespace

std::vector<Finding> fold(const std::vector<Finding> &findings) {
  std::map<std::tuple<std::string, unsigned, Finding::Kind, std::string>, Finding> byPlace;
  for (const Finding &finding : findings) {
    const auto [slot, isNew] =
        byPlace.try_emplace({finding.place.file, finding.place.line, finding.kind, finding.variable}, finding);
    if (isNew) continue;
    Finding &first = slot->second;
    first.count += finding.count;
    first.bytes = first.bytes.hull(finding.bytes);
    first.ranks.insert(finding.ranks.begin(), finding.ranks.end());
  }
  const auto folded = std::views::values(byPlace);
  return {folded.begin(), folded.end()};
}

std::string describe(const std::vector<Finding> &findings) {
  if (findings.empty()) return {};
  std::string text;
  for (const Finding &finding : findings) text += describe(finding);
  text += fmt::format("ferry check: {} finding{}\n", findings.size(), findings.size() == 1 ? "" : "s");
  if (std::ranges::none_of(findings, [](const Finding &finding) { return finding.place.known(); }))
    text += "  compile with -g to see variable names and source lines\n";
  return text;
}

int runCheck(const CheckOptions &options, const Command &command) {
  Suppressions suppressions;
  for (const std::string &rule : options.suppress) suppressions.add(rule, "--suppress");
  for (const std::string &file : options.suppressionFiles) suppressions.addFile(file);
  const std::string json = options.json.empty() ? "" : records::forThisRank(options.json);
  if (!json.empty()) probeOutput(json);

  preloadFirst(Analysis::fileName);
  Recording recording(command, Analysis::checkVariable);
  std::vector<Finding> findings = readFindings(recording.journals());
  std::erase_if(findings, [&](const Finding &finding) { return suppressions.covers(finding); });
  findings = fold(findings);
  printToStderr(describe(findings));
  if (!json.empty()) writeFindings(json, findings);
  const int status = recording.passOnStatus();
  return status != 0 ? status : findings.empty() ? 0 : 1;
}

} // namespace ferry::tool
