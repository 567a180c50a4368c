#include "abi/openacc/gcc/declared_locals.h"

#include <unwind.h>

namespace ferry::acc::gcc {
namespace {

void runOn(Accelerator &accelerator, Construct construct, Construct::Kind kind, HostRange range, MapFlags flags) {
  construct.kind = kind;
  construct.device = accelerator.id();
  JobHandle job = accelerator.createJob(construct);
  job->list().add({range, range.begin, Name(), flags});
  accelerator.run(job, Async::sync());
}

bool mayLackEnd(Kind kind) { return kind == Kind::To || kind == Kind::ForceTo || kind == Kind::DeviceResident; }

} // namespace

DeclaredLocals::Frame DeclaredLocals::Frame::calling(const void *returnAddress) {
  struct Search {
    std::uintptr_t inner;
    bool passed;
    Frame frame;
  } search{HostAddress(returnAddress).bits(), false, {}};
  const auto visit = [](_Unwind_Context *context, void *data) {
    auto &[inner, passed, frame] = *static_cast<Search *>(data);
    const std::uintptr_t address = _Unwind_GetIP(context);
    if (!std::exchange(passed, address == inner)) return _URC_NO_REASON;
    const auto *slot = reinterpret_cast<const std::uintptr_t *>(_Unwind_GetCFA(context)) - 1;
    if (*slot == address) frame = {slot, address};
    return _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visit, &search);
  return search.frame;
}

[[gnu::no_sanitize_address]] bool DeclaredLocals::Frame::hasReturned() const {
  return returnSlot &&
         (HostAddress(returnSlot) < HostAddress(__builtin_frame_address(0)) || *returnSlot != returnAddress);
}

void DeclaredLocals::declare(const Construct &construct, Accelerator &accelerator, const Clauses &clauses) {
  using enum Construct::Kind;
  std::optional<Frame> frame;
  for (size_t index = 0; index < clauses.count && !frame; ++index)
    if (mayLackEnd(clauses.kind(index))) frame = Frame::calling(construct.returnAddress);
  if (frame) release(construct, frame);

  for (size_t index = 0; index < clauses.count; ++index) {
    const HostRange range = clauses.range(index);
    if (!range.begin || range.empty()) continue;
    const Kind kind = clauses.kind(index);
    switch (kind) {
    case Kind::To:
    case Kind::ForceTo: runOn(accelerator, construct, Enter, range, Map::Hold | Map::To); break;
    case Kind::Alloc:
    case Kind::ForceAlloc:
    case Kind::DeviceResident: runOn(accelerator, construct, Enter, range, Map::Hold); break;
    case Kind::Present: runOn(accelerator, construct, Enter, range, Map::Lookup | Map::Present); continue;
    case Kind::From:
    case Kind::ForceFrom:
    case Kind::Release:
    case Kind::Delete: {
      const auto local = std::ranges::find(locals_.rbegin(), locals_.rend(), range, &Local::range);
      if (local == locals_.rend()) continue;
      Accelerator &holder = *local->accelerator;
      locals_.erase(std::next(local).base());
      runOn(holder, construct, Exit, range,
            kind == Kind::From || kind == Kind::ForceFrom ? Map::Hold | Map::From : Map::Hold);
      continue;
    }
    default: continue;
    }
    locals_.push_back({&accelerator, range, frame.value_or(Frame()), construct.returnAddress});
  }
}

// A second call from the same place looks like the first, until it reaches the same directive.
void DeclaredLocals::release(Construct construct, std::optional<Frame> redeclaring) {
  for (size_t index = locals_.size(); index-- > 0;) {
    const Local local = locals_[index];
    const bool isRedeclared = redeclaring && redeclaring->returnSlot && local.directive == construct.returnAddress &&
                              local.frame.returnSlot == redeclaring->returnSlot;
    if (!isRedeclared && !local.frame.hasReturned()) continue;
    locals_.erase(locals_.begin() + static_cast<std::ptrdiff_t>(index));
    runOn(*local.accelerator, construct, Construct::Kind::Exit, local.range, Map::Hold);
  }
}

} // namespace ferry::acc::gcc
