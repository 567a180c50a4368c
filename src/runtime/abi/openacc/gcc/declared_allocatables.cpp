#include "abi/openacc/gcc/declared_allocatables.h"

#include "abi/openacc/gcc/descriptor.h"

namespace ferry::acc {
namespace {

void runOn(HostRange range, DataEnvironment &environment, Construct construct, Construct::Kind kind, MapFlags flags) {
  construct.kind = kind;
  construct.nowait = false;
  construct.queue = Construct::noQueue;
  const JobHandle job = Job::create(environment, construct);
  job->list().add({range, range.begin, {}, flags});
  job->run();
}

} // namespace

HostRange DeclaredAllocatables::Allocatable::elements() const {
  const auto &contents = *static_cast<const gcc::Descriptor *>(descriptor.begin.pointer());
  return contents.isAllocated(descriptor.size()) ? contents.elements() : HostRange();
}

bool DeclaredAllocatables::Allocatable::isLacking(DataEnvironment &environment, const MapList &list) const {
  if (!entered.empty()) return false;
  const HostRange all = elements();
  return std::ranges::any_of(list.items, [&](const MapItem &item) {
    return item.flags.any(Map::Present) && all.contains(item.range.begin) && !environment.find(item.range);
  });
}

void DeclaredAllocatables::consider(HostRange variable) {
  if (gcc::Descriptor::couldFill(variable.size()) && variable.begin.bits() % alignof(gcc::Descriptor) == 0)
    allocatables_.push_back({variable, {}});
}

bool DeclaredAllocatables::lacksRequired(DataEnvironment &environment, const MapList &list) const {
  return std::ranges::any_of(allocatables_, [&](auto &each) { return each.isLacking(environment, list); });
}

void DeclaredAllocatables::enterRequired(DataEnvironment &environment, const Construct &construct,
                                         const MapList &list) {
  for (Allocatable &each : allocatables_) {
    if (!each.isLacking(environment, list)) continue;
    // What regions have written so far is on the host.
    runOn(each.elements(), environment, construct, Construct::Kind::Enter, Map::To | Map::Hold);
    each.entered = each.elements();
  }
}

void DeclaredAllocatables::releaseDeallocated(DataEnvironment &environment, const Construct &construct) {
  for (Allocatable &each : allocatables_)
    if (!each.entered.empty() && each.entered != each.elements())
      runOn(std::exchange(each.entered, {}), environment, construct, Construct::Kind::Exit, Map::Hold);
}

void DeclaredAllocatables::attachAll(MapList &region) const {
  for (const Allocatable &each : allocatables_) {
    const HostRange elements = each.elements(), descriptor = each.descriptor;
    if (elements.empty()) continue;
    region.add({descriptor, descriptor.begin, {}, Map::To | Map::Always});
    const auto isLinked = [&](const PointerLink &link) {
      return link.pointer == descriptor.begin && link.inPrivate == noIndex;
    };
    if (std::ranges::none_of(region.links, isLinked))
      region.links.push_back({.pointer = descriptor.begin,
                              .pointee = elements.begin,
                              .value = elements.begin,
                              .bytes = static_cast<std::uint32_t>(descriptor.size()),
                              .rule = PointerLink::Rule::Counted});
  }
}

} // namespace ferry::acc
