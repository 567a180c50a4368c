#include "tool/merge.h"

#include "support/fail.h"
#include "tool/check.h"
#include "tool/profile.h"
#include "tool/report_files.h"

namespace ferry::tool {

int runMerge(const MergeOptions &options) {
  Reports reports;
  for (const std::string &file : options.files) reports.read(file);
  if (reports.findings && reports.rows)
    fail(Error::Kind::Program, "these files hold both findings and profiles\nmerge each kind by itself");
  if (!reports.findings && !reports.rows)
    fail(Error::Kind::Program, "these files are timelines\nname the summaries that 'ferry profile' wrote beside them");

  if (reports.rows) {
    const std::vector<ProfileRow> rows = fold(*reports.rows);
    fmt::print("{}", describe(rows));
    if (!options.json.empty()) writeRows(options.json, rows);
    return 0;
  }
  const std::vector<Finding> findings = fold(*reports.findings);
  fmt::print("{}", describe(findings));
  if (!options.json.empty()) writeFindings(options.json, findings);
  return findings.empty() ? 0 : 1;
}

} // namespace ferry::tool
