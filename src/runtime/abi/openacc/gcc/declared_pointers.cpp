#include "abi/openacc/gcc/declared_pointers.h"

#include "abi/openacc/gcc/descriptor.h"
#include "abi/openacc/gcc/pointer_words.h"

namespace ferry::acc {
namespace {

void runOn(HostRange range, DataEnvironment &environment, Construct construct, Construct::Kind kind, MapFlags flags) {
  construct.kind = kind;
  construct.nowait = false;
  construct.endsWithHost = true;
  construct.queue = Construct::noQueue;
  const JobHandle job = Job::create(environment, construct);
  job->list().add({range, range.begin, {}, flags});
  job->run();
}

} // namespace

HostRange DeclaredPointers::Allocatable::elements() const {
  const auto &contents = *static_cast<const gcc::Descriptor *>(descriptor.begin.pointer());
  return contents.isAllocated(descriptor.size()) ? contents.elements() : HostRange();
}

bool DeclaredPointers::Allocatable::isLacking(DataEnvironment &environment, const MapList &list) const {
  if (!entered.empty()) return false;
  const HostRange all = elements();
  return std::ranges::any_of(list.items, [&](const MapItem &item) {
    return item.flags.any(Map::Present) && all.contains(item.range.begin) && !environment.find(item.range);
  });
}

void DeclaredPointers::consider(HostRange variable, DeviceAddress deviceCopy) {
  if (variable.size() == sizeof(void *)) words_.push_back({variable, deviceCopy});
  if (gcc::Descriptor::couldFill(variable)) allocatables_.push_back({variable, {}});
}

bool DeclaredPointers::lacksRequired(DataEnvironment &environment, const MapList &list) const {
  return std::ranges::any_of(allocatables_, [&](auto &each) { return each.isLacking(environment, list); });
}

void DeclaredPointers::enterRequired(DataEnvironment &environment, const Construct &construct, const MapList &list) {
  for (Allocatable &each : allocatables_) {
    if (!each.isLacking(environment, list)) continue;
    // What regions have written so far is on the host.
    runOn(each.elements(), environment, construct, Construct::Kind::Enter, Map::To | Map::Hold);
    each.entered = each.elements();
  }
}

void DeclaredPointers::releaseDeallocated(DataEnvironment &environment, const Construct &construct) {
  for (Allocatable &each : allocatables_)
    if (!each.entered.empty() && each.entered != each.elements())
      runOn(std::exchange(each.entered, {}), environment, construct, Construct::Kind::Exit, Map::Hold);
}

void DeclaredPointers::attachAll(MapList &region) {
  const auto attach = [&](HostRange pointer, HostAddress value, bool refreshes) {
    if (refreshes) region.add({pointer, pointer.begin, {}, Map::To | Map::Always});
    const auto isLinked = [&](const PointerLink &link) {
      return link.pointer == pointer.begin && link.inPrivate == noIndex;
    };
    if (std::ranges::none_of(region.links, isLinked))
      region.links.push_back({.pointer = pointer.begin,
                              .pointee = value,
                              .value = value,
                              .bytes = static_cast<std::uint32_t>(pointer.size()),
                              .rule = PointerLink::Rule::Counted});
  };
  for (const Allocatable &each : allocatables_)
    if (const HostRange elements = each.elements(); !elements.empty()) attach(each.descriptor, elements.begin, true);
  for (Word &each : words_) {
    const HostAddress value = gcc::readIfAddressLike(each.variable);
    if (gcc::couldBeCount(value)) continue;
    each.mirrorsHost |= !gcc::readPointer(HostAddress(each.deviceCopy.bits()));
    attach(each.variable, value, each.mirrorsHost);
  }
}

} // namespace ferry::acc
