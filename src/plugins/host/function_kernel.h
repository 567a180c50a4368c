#pragma once

#include "host/word_call.h"

#include <ferry/plugin.h>

#include <vector>

namespace ferry::host {

// A plain function that takes each argument as one pointer-sized word. The only kind of kernel on a CPU device.
class FunctionKernel final : public plugin::Kernel {
public:
  using IndirectFunctions = std::vector<plugin::IndirectFunction>;

  template <class... Parameters>
  explicit FunctionKernel(void (*function)(Parameters...), const IndirectFunctions *indirectFunctions = nullptr)
      : function_(reinterpret_cast<AnyFunction>(function)), indirectFunctions_(indirectFunctions) {}

  void call(Words arguments) const {
    if (indirectFunctions_ && !indirectFunctions_->empty()) [[unlikely]]
      return callTranslated(arguments);
    callWithWords(function_, arguments);
  }

private:
  void callTranslated(Words arguments) const;

  AnyFunction function_;
  const IndirectFunctions *indirectFunctions_;
};

} // namespace ferry::host
