#pragma once

#include "host/word_call.h"

#include <ferry/plugin.h>

namespace ferry::host {

// Any kernel of a CPU device.
class HostKernel : public plugin::Kernel {
public:
  virtual void run(const plugin::Launch &launch) const = 0;
};

// A plain function that takes each argument as one pointer-sized word.
class FunctionKernel final : public HostKernel {
public:
  template <class... Parameters>
  explicit FunctionKernel(void (*function)(Parameters...)) : function_(reinterpret_cast<AnyFunction>(function)) {}

  void run(const plugin::Launch &launch) const override { callWithWords(function_, launch.arguments); }

private:
  AnyFunction function_;
};

} // namespace ferry::host
