#include "tool/check_suppressions.h"

#include "support/fail.h"
#include "tool/text_file.h"

#include <llvm/ADT/StringExtras.h>

#include <fnmatch.h>

namespace ferry::tool {

using records::Finding;

void Suppressions::add(std::string_view rule, const std::string &source) {
  const llvm::StringRef text = llvm::StringRef(rule).trim();
  const std::size_t kindEnd = text.find_first_of(": \t");
  std::string kind = text.substr(0, kindEnd).lower();
  if (kind == "uninitialized") kind = "uninitialised";
  llvm::StringRef place = text.substr(kindEnd).ltrim(": \t");

  Rule added{Finding::kindNamed(kind)};
  if (!added.kind && kind != "*") {
    std::string kinds;
    for (const std::string_view name : Finding::kindNames) kinds += fmt::format("{}, ", name);
    fail(Error::Kind::Program, "{}: '{}' is not a kind of finding\nthe kinds are {}and * for all", source, kind, kinds);
  }
  // A place that is copied from a finding has a column too.
  for (unsigned number = 0; !place.rsplit(':').second.trim().getAsInteger(10, number); place = place.rsplit(':').first)
    added.line = number;
  place.consume_front("./");
  added.file = place.trim();
  if (added.file.empty())
    fail(Error::Kind::Program, "{}: '{}' names no place\nwrite KIND:FILE or KIND:FILE:LINE, with * for any file",
         source, text.str());
  rules_.push_back(std::move(added));
}

void Suppressions::addFile(const std::string &path) {
  const TextFile file(path);
  int number = 0;
  for (const llvm::StringRef line : llvm::split(file.text(), '\n')) {
    ++number;
    if (const llvm::StringRef rule = line.split(" #").first.trim(); !rule.empty() && rule[0] != '#')
      add(rule, fmt::format("{}:{}", path, number));
  }
}

// The file may be given by any end of its path.
bool Suppressions::Rule::matches(const Place &place) const {
  if (line != 0 && line != place.line) return false;
  return place.file == file || place.file.ends_with('/' + file) || fnmatch(file.c_str(), place.file.c_str(), 0) == 0 ||
         fnmatch(("*/" + file).c_str(), place.file.c_str(), 0) == 0;
}

bool Suppressions::covers(const Finding &finding) const {
  return std::ranges::any_of(rules_, [&](const Rule &rule) {
    return rule.kind.value_or(finding.kind) == finding.kind &&
           (rule.matches(finding.place) ||
            std::ranges::any_of(finding.steps, [&](const Finding::Step &step) { return rule.matches(step.place); }));
  });
}

} // namespace ferry::tool
