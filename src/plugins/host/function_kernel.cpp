#include "host/function_kernel.h"

#include <llvm/ADT/SmallVector.h>

namespace ferry::host {

// Code for the CPU calls through a pointer without looking it up, so it must be given the device's function.
[[gnu::noinline]] void FunctionKernel::callTranslated(Words arguments) const {
  llvm::SmallVector<std::uintptr_t, 32> translated(arguments.begin(), arguments.end());
  for (std::uintptr_t &word : translated) {
    const auto found =
        std::ranges::lower_bound(*indirectFunctions_, HostAddress(word), {}, &plugin::IndirectFunction::host);
    if (found != indirectFunctions_->end() && found->host == HostAddress(word)) word = found->device.bits();
  }
  callWithWords(function_, translated);
}

} // namespace ferry::host
