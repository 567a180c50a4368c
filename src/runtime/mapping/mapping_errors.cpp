#include "mapping/mapping_errors.h"

#include "support/fail.h"

namespace ferry {
namespace {

std::string describePart(HostRange whole, HostRange part) {
  if (part.begin == whole.begin) return fmt::format("the first {}", part.size());
  if (part.end == whole.end) return fmt::format("the last {}", part.size());
  return fmt::format("{} of them, from byte {},", part.size(), part.begin - whole.begin);
}

} // namespace

void failAbsent(const Construct &construct, Name name, HostRange range) {
  fail(Error::Kind::Program,
       "{} is not present on device {}\n{} bytes at {} are required to be present here\n"
       "map them before this construct",
       name.describe(range.begin), number(construct.device), range.size(), range.begin.pointer());
}

void failPartlyPresent(const Construct &construct, Name name, HostRange range, const Entry &conflict) {
  const bool maps = construct.kind != Construct::Kind::Exit && construct.kind != Construct::Kind::Update;
  fail(Error::Kind::Program, "{} is only partly present on device {}\n{} bytes requested; {} were mapped as {}\n{}",
       name.describe(range.begin), number(construct.device), range.size(),
       describePart(range, range.intersection(conflict.host)), describeOrigin(conflict),
       maps ? "map the whole range there, or release it before this construct"
            : "map the whole range there, or name only the mapped part here");
}

std::string describeOrigin(const Entry &entry) {
  const std::string name = entry.name.describe(entry.host.begin), site = entry.site.describe();
  if (entry.owner == Entry::Owner::Image) return name + " by 'declare target'";
  return site.empty() ? name : name + " at " + site;
}

} // namespace ferry
