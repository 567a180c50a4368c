#pragma once

#include "amdgpu/fault.h"

namespace ferry::amdgpu {

// HSA runs operations in any order. Here each has a signal, which the next one waits for.
class SignalChain {
public:
  SignalChain(const Api &api, Fault &fault, std::uint64_t millisecond)
      : api_(api), fault_(fault), millisecond_(millisecond) {}
  SignalChain(const SignalChain &) = delete;
  ~SignalChain();

  // The operations in flight.
  std::size_t length() const { return length_; }

  // Calls `submit(previous, own)`, which says whether it has queued an operation. `previous` may be null.
  template <class Submit> bool append(Submit submit) {
    const hsa_signal_t own = prepareNext();
    const bool queued = submit(length_ > 0 ? &signals_[length_ - 1] : nullptr, own);
    length_ += queued;
    return queued;
  }

  // Waits for the first `count` operations.
  void await(std::size_t count);
  bool finished();
  // Only when all have finished.
  void restart() { length_ = 0; }

private:
  hsa_signal_t prepareNext();
  void checkForFailure();

  const Api &api_;
  Fault &fault_;
  std::uint64_t millisecond_;
  std::vector<hsa_signal_t> signals_;
  std::size_t length_ = 0;
};

} // namespace ferry::amdgpu
