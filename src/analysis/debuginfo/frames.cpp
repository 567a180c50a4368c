#include "debuginfo/frames.h"

#include <sys/uio.h>
#include <unistd.h>
#include <unwind.h>

namespace ferry::debuginfo {
namespace {

// x86-64: rbx, rbp and r12 to r15.
constexpr std::array preservedRegisters{3, 6, 12, 13, 14, 15};
constexpr int stackPointer = 7;

struct Walk {
  llvm::function_ref<bool(const Frame &)> visit;
  std::optional<Frame> inner;
};

// A frame's end is known only at the next one.
_Unwind_Reason_Code step(_Unwind_Context *context, void *data) {
  auto &[visit, inner] = *static_cast<Walk *>(data);
  const HostAddress bottom(_Unwind_GetCFA(context));
  if (inner) {
    inner->extent.end = bottom;
    if (!visit(*inner)) return _URC_END_OF_STACK;
  }
  inner = Frame{HostAddress(_Unwind_GetIP(context)), {bottom, bottom}};
  if (!inner->resumesAt) return _URC_END_OF_STACK;
  for (const int number : preservedRegisters) inner->registers[number] = _Unwind_GetGR(context, number);
  inner->registers[stackPointer] = bottom.bits();
  return _URC_NO_REASON;
}

} // namespace

void forEachFrame(llvm::function_ref<bool(const Frame &)> visit) {
  Walk walk{visit};
  _Unwind_Backtrace(step, &walk);
}

std::optional<std::uintptr_t> readWord(HostAddress address) {
  std::uintptr_t word = 0;
  const iovec to{&word, sizeof word}, from{address.pointer(), sizeof word};
  if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) != sizeof word) return std::nullopt;
  return word;
}

} // namespace ferry::debuginfo
