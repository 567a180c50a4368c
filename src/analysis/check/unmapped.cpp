#include "check/unmapped.h"

#include "check/process.h"
#include "support/code_place.h"

#include <cstring>

namespace ferry::check {
namespace {

constexpr std::size_t pageBytes = 4096, mostHoldersSearched = 1 << 16;

// The member of a mapped struct whose device copy still points into the host's `target`.
std::optional<std::pair<std::string, HostAddress>> memberPointingInto(const Region &region, HostRange target) {
  if (!region.inspected) return std::nullopt;
  for (const Part &part : region.parts) {
    const debuginfo::Shape &shape = part.label->shape();
    if (shape.pointers.empty() || shape.elementBytes == 0) continue;
    const std::size_t count = std::min(part.range.size() / shape.elementBytes, mostHoldersSearched);
    for (std::size_t index = 0; index < count; ++index)
      for (const auto &[offset, member] : shape.pointers) {
        std::uintptr_t value = 0;
        std::memcpy(&value, region.onDevice(part.range.begin + (index * shape.elementBytes + offset)).pointer(),
                    sizeof value);
        if (target.contains(HostAddress(value)))
          return std::pair(std::string(part.label->variable()) + (count > 1 ? (shape.fortran ? "(i)" : "[i]") : "") +
                               member,
                           HostAddress(value));
      }
  }
  return std::nullopt;
}

} // namespace

void Unmapped::pinChanged(const observe::PinChanged &event) {
  if (event.pinned)
    pinned_.push_back(event.range);
  else if (const auto found = std::ranges::find(pinned_, event.range); found != pinned_.end())
    pinned_.erase(found);
}

Unmapped::Verdict Unmapped::judge(HostAddress address) const {
  for (const HostRange range : pinned_)
    if (range.contains(address)) return {false, range};
  return judgeByOwner(address);
}

Unmapped::Verdict Unmapped::judgeByOwner(HostAddress address) const {
  const HostRange page = HostRange::of(HostAddress(address.bits() & -pageBytes), pageBytes);
  if (kernels_.empty() || std::ranges::any_of(kernels_, &Kernel::mayUseHostMemory)) return {false, page};

  if (const Stack *stack = Stack::containing(address)) {
    const auto kernel = std::ranges::find(kernels_, stack, &Kernel::stack);
    if (kernel == kernels_.end()) return {stack->isMain, stack->isMain ? stack->extent : page};
    const HostRange frames = kernel->hostFrames;
    if (frames.contains(address)) return {true, frames};
    return {false, address < frames.begin ? HostRange{stack->extent.begin, frames.begin}
                                          : HostRange{frames.end, stack->extent.end}};
  }

  const auto object = HostObject::at(address);
  if (!object) return {false, page};
  const auto excused = [&](const Kernel &kernel) {
    if (std::ranges::any_of(kernel.declaredArrays, [&](HostAddress each) { return object->range.contains(each); }))
      return true;
    // In GCC's build a kernel has no static variables but the host's, so only a pointer to one is a mistake.
    return !object->onHeap && kernel.where->language == Construct::Language::OpenACC &&
           std::ranges::none_of(kernel.absent, [&](const Part &part) { return object->range.contains(part.origin); });
  };
  return {object->hostData && !std::ranges::all_of(kernels_, excused), object->range};
}

Unmapped::Route Unmapped::routeTo(HostAddress address, HostAddress liveCode) {
  const HostRange extent = judge(address).extent;
  // A stack holds many variables, of which the nearest below is the one.
  const auto distance = [&](const Part &part) { return address - part.origin; };
  std::optional<Route> best;
  for (const Kernel &kernel : kernels_)
    for (const Part &part : kernel.absent)
      if (extent.contains(part.origin) && (!best || distance(part) < distance(best->part))) best = {&kernel, part};
  if (best) return *best;

  for (const Kernel &kernel : kernels_)
    for (const auto &region : kernel.regions)
      if (const auto member = memberPointingInto(*region, extent)) {
        Label &label = labels_.named(*kernel.where, member->first);
        if (!label.knownShape) label.knownShape = debuginfo::shapeOf(kernel.where->returnAddress, member->first, 0);
        return {&kernel, {&label, {}, member->second}, true};
      }

  const Kernel &kernel = kernels_.back();
  if (const auto mapped = regions_.mirroring(HostRange::of(address, 1)); !mapped.empty())
    return {&kernel, mapped[0]->partAt(address), true};
  const auto object = HostObject::at(address);
  const HostAddress origin = object ? object->range.begin : address;
  std::string name = object ? object->name : "";
  for (const HostAddress code : {kernel.where->returnAddress, liveCode})
    if (const auto variable = name.empty() ? variableAt(code, {origin, origin}, origin) : std::nullopt)
      name = variable->name;
  return {&kernel, {&labels_.named(*kernel.where, name), {}, origin}};
}

void Unmapped::report(HostRange access, bool isStore, HostAddress at, bool atIsLive) {
  if (last_.code != at || last_.epoch != kernelEpoch || !last_.extent.contains(access.begin) || !at)
    last_ = {at, judge(access.begin).extent, kernelEpoch, routeTo(access.begin, atIsLive ? at : HostAddress())};
  const Route &route = last_.route;
  const Where &kernel = *route.kernel->where;
  const Sighting sighting{Kind::Unmapped, at ? at.pointer() : &kernel, route.kernel->construct->device, route.part,
                          access};
  findings_.note(sighting, [&](Wording wording) {
    wording.says(isStore ? "a kernel writes {0} in the host's memory" : "a kernel reads {0} in the host's memory")
        .at("launched", kernel.place);
    if (at)
      wording.at(isStore ? "written" : "read", atIsLive ? debuginfo::placeOfOwnCode(at) : placeOfReturnAddress(at));
    if (route.throughMember)
      wording.fix("map({1}) together with the struct that points to it, so that the pointer is attached",
                  "add copy({1}) after the struct that points to it, so that the pointer is attached");
    else
      wording.fix("add map(tofrom: {1}) to the kernel or to a data region around it",
                  "add copy({1}) to the kernel or to a data region around it");
  });
}

} // namespace ferry::check
