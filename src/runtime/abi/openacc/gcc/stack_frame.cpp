#include "abi/openacc/gcc/stack_frame.h"

#include <unwind.h>

#include <utility>

namespace ferry::acc::gcc {
namespace {

[[gnu::no_sanitize_address]] std::uintptr_t lastWordOf(HostRange range) {
  return static_cast<const std::uintptr_t *>(range.end.pointer())[-1];
}

} // namespace

StackFrame StackFrame::holding(HostAddress variable) {
  struct Search {
    HostAddress variable, lower;
    StackFrame found;
  } search{variable, {}, {}};
  // Each context tells where the frame that it called ends, and where that call returns to.
  const auto visit = [](_Unwind_Context *context, void *data) {
    auto &[variable, lower, found] = *static_cast<Search *>(data);
    const HostAddress upper(_Unwind_GetCFA(context));
    const HostRange extent{std::exchange(lower, upper), upper};
    if (upper <= variable) return _URC_NO_REASON;
    if (extent.begin && lastWordOf(extent) == _Unwind_GetIP(context)) found = {extent, lastWordOf(extent)};
    return _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visit, &search);
  return search.found;
}

bool StackFrame::hasReturned(HostAddress top) const {
  return !extent.empty() && (extent.end <= top || lastWordOf(extent) != returnAddress);
}

} // namespace ferry::acc::gcc
