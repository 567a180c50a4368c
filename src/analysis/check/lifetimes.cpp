#include "check/lifetimes.h"

#include "check/heap.h"
#include "debuginfo/frames.h"

#include <fmt/core.h>

#include <ranges>

namespace ferry::check {
namespace {

void describeDangling(Wording &wording, const Region &region) {
  wording.origin(region);
  if (region.use == Region::Use::Associated)
    wording.fix("call omp_target_disassociate_ptr first", "call acc_unmap_data first");
  else
    wording.fix("add 'target exit data map(delete: {1})' before that", "add 'exit data delete({1})' before that");
}

// The extent of a variable that is not on the heap, where it can be found.
std::optional<HostRange> extentOfVariable(const Part &part, bool onStack) {
  const Label &label = *part.label;
  if (!onStack) {
    const auto object = HostObject::at(part.range.contains(part.origin) ? part.origin : part.range.begin);
    return object ? std::optional(object->range) : std::nullopt;
  }
  if (label.fromFrame) {
    const auto variable = variableAt(label.where->returnAddress, part.range, part.origin);
    if (!variable || variable->shape.arrayBytes == 0) return std::nullopt;
    return HostRange::of(variable->address, variable->shape.arrayBytes);
  }
  const bool isPlainSection =
      label.variable() != label.expression && label.variable().find_first_of(".-%[*") == std::string::npos;
  if (!isPlainSection || label.declaredAt == 0 || label.shape().fortran || label.shape().arrayBytes == 0)
    return std::nullopt;
  return HostRange::of(part.origin, label.shape().arrayBytes);
}

} // namespace

void Lifetimes::regionMade(Region &region) {
  if (!region.mirrored() || region.use == Region::Use::Image) return;
  const Part &whole = region.parts.front();
  Stack *stack = Stack::containing(region.host.begin);
  const auto block =
      stack ? std::nullopt : heap::watch(whole.range.contains(whole.origin) ? whole.origin : whole.range.begin);
  checkExtent(region, whole, block ? std::optional(block->range) : std::nullopt);
  if (!stack) return;
  stack->lowestMapped = std::min(stack->lowestMapped.load(), region.host.begin.bits());
  if (!region.brief && stack == Stack::known && whole.label->mappings.next()) markFrame(region, *stack);
}

void Lifetimes::checkExtent(Region &region, const Part &part, std::optional<HostRange> storage) {
  if (!storage) {
    const std::size_t reach = part.range.hull(HostRange::of(part.origin, 0)).size();
    if (reach <= part.label->furthestByte) return;
    storage = extentOfVariable(part, Stack::containing(part.range.begin) != nullptr);
    if (!storage || storage->contains(part.range)) part.label->furthestByte = reach;
  }
  if (!storage || storage->contains(part.range)) return;
  const HostRange outside = part.range.end > storage->end
                                ? HostRange{std::max(storage->end, part.range.begin), part.range.end}
                                : HostRange{part.range.begin, std::min(storage->begin, part.range.end)};
  // What lies beyond belongs to others, who may write or free it as they like.
  region.hostGone = true;
  findings_.note(Sighting::in(region, Kind::OutOfBounds, region.madeAt, outside), [&](Wording wording) {
    wording.says(fmt::format("the mapped section runs past the {} bytes that {{0}} has on the host", storage->size()))
        .origin(region)
        .fix("shorten the section {1}; it is written as [first:count] in C and C++, and (first:last) in Fortran");
  });
}

void Lifetimes::markFrame(Region &region, const Stack &stack) {
  debuginfo::forEachFrame([&](const debuginfo::Frame &frame) {
    if (!frame.extent.contains(region.host.begin)) return frame.extent.end <= region.host.begin;
    const HostAddress slot = frame.extent.end + -sizeof(void *);
    frames_.push_back(
        {region.weak_from_this(), &stack, slot, frame.resumesAt, *static_cast<std::uintptr_t *>(slot.pointer())});
    return false;
  });
}

void Lifetimes::referenceTaken(Region &region, const Where &where) {
  // The optimiser may have made several copies of a construct.
  auto *same = std::ranges::find_if(region.unmatched, [&](const Region::Unmatched &each) {
    return each.where->place.line == where.place.line && each.where->place.file == where.place.file;
  });
  if (same == region.unmatched.end()) return region.unmatched.push_back({&where, 1});
  std::rotate(same, same + 1, region.unmatched.end());
  ++region.unmatched.back().count;
}

// Pairs usually nest, so an exit is taken to match the latest entry.
void Lifetimes::referenceDropped(Region &region) {
  if (!region.unmatched.empty() && --region.unmatched.back().count == 0) region.unmatched.pop_back();
}

void Lifetimes::storageFreed(HostRange range, HostAddress code) {
  for (Region *region : regions_.mirroring(range)) {
    if (std::exchange(region->hostGone, true) || region->use == Region::Use::Image || region->endsWithHost) continue;
    const Sighting sighting = Sighting::in(*region, Kind::Dangling, code.pointer(), range.intersection(region->host));
    findings_.note(sighting, [&](Wording wording) {
      describeDangling(wording, *region);
      wording.says("{0} is freed while it is mapped").at("freed", debuginfo::placeOfOwnCode(code));
    });
  }
}

void Lifetimes::scopeEnded(HostRange range, HostAddress code) {
  for (Region *region : regions_.mirroring(range))
    if (!std::exchange(region->hostGone, true))
      endedScopes_.push_back({region->shared_from_this(), debuginfo::placeOfCall(code), false});
}

bool Lifetimes::FrameMark::hasReturned() {
  if (slot < HostAddress(__builtin_frame_address(0)) || *static_cast<std::uintptr_t *>(slot.pointer()) != returnAddress)
    return true;
  // The old word may survive in the middle of a new frame.
  bool returned = false;
  if (unwindings.next())
    debuginfo::forEachFrame([&](const debuginfo::Frame &frame) {
      returned = frame.extent.contains(slot) && frame.extent.end != slot + sizeof(void *);
      return frame.extent.end <= slot;
    });
  return returned;
}

void Lifetimes::checkFrames() {
  const HostAddress top(__builtin_frame_address(0));
  std::erase_if(frames_, [&](FrameMark &mark) {
    const std::shared_ptr<Region> region = mark.region.lock();
    if (!region || region->hostGone || region->released) return true;
    // On a stack of the program's own making, such as a coroutine's, `top` says nothing.
    if (mark.stack != Stack::known || !mark.stack->extent.contains(top)) return false;
    if (!mark.hasReturned()) return false;
    region->hostGone = true;
    endedScopes_.push_back({region, debuginfo::placeOfCall(mark.inFunction), true});
    return true;
  });
}

void Lifetimes::report(const EndedScope &scope) {
  const Region &region = *scope.region;
  if (region.endsWithHost) return;
  findings_.note(Sighting::in(region, Kind::Dangling, region.madeAt, region.host), [&](Wording wording) {
    describeDangling(wording, region);
    wording.says("{0} goes out of scope while it is mapped");
    if (scope.functionOnly)
      wording.step("in scope", scope.place, fmt::format("in '{}', which has returned", scope.place.function));
    else
      wording.step("scope ends", scope.place);
  });
}

void Lifetimes::constructBegins() {
  if (!frames_.empty()) checkFrames();
  for (const EndedScope &scope : endedScopes_) report(scope);
  endedScopes_.clear();
}

void Lifetimes::programEnds() {
  checkFrames();
  for (const EndedScope &scope : endedScopes_)
    if (!scope.place.function.empty() && scope.place.function != "main") report(scope);

  for (const Region *region : regions_.all()) {
    const bool isAllocation = region->use == Region::Use::Routine;
    if (!isAllocation && (region->use != Region::Use::Entry || !region->entered)) continue;
    findings_.note(Sighting::in(*region, Kind::Leak, region->madeAt, region->host), [&](Wording wording) {
      wording.origin(*region);
      for (const auto &[where, count] : region->unmatched)
        wording.step("entered", where->place,
                     count == 1 ? "never matched" : fmt::format("{} times never matched", count));
      if (isAllocation)
        wording.says("{0} is still allocated at exit").fix("call omp_target_free", "call acc_free");
      else
        wording.says("{0} is still mapped at exit")
            .fix("match each entry with 'target exit data map(release: {1})'",
                 "match each entry with 'exit data delete({1})'");
    });
  }
}

} // namespace ferry::check
