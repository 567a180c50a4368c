#pragma once

#include "host/function_kernel.h"
#include "host/openmp/teams.h"

#include <vector>

namespace ferry::host {

// What the kernels of one image have in common.
struct ImageTraits {
  bool callsOpenMp = false, seesTeamCount = false;
  std::vector<plugin::IndirectFunction> indirectFunctions;
};

// The first bytes of the `_kernel_environment` that goes with a kernel in the style for GPUs, which Flang emits.
struct KernelEnvironment {
  std::uint8_t usesStateMachine, mayNestParallelism, executionMode;

  // Otherwise a team may do all of its work on its initial thread.
  bool isOneParallelRegion() const { return (executionMode & 1) == 0; }
};

// A target region, as a compiler outlined it.
class ImageKernel final : public HostKernel {
public:
  ImageKernel(AnyFunction function, const ImageTraits &image) : function_(function), image_(image) {}

  void setEnvironment(const KernelEnvironment *environment) { environment_ = environment; }
  void run(const plugin::Launch &launch) const override;

private:
  void pass(const plugin::Launch &launch, Words arguments) const;
  void passAddresses(const plugin::Launch &launch, Words arguments) const;
  void runWith(const plugin::Launch &launch, Words arguments) const;
  void runTranslated(const plugin::Launch &launch) const;
  void runOncePerTeam(const plugin::Launch &launch, const Team &team, Words arguments) const;

  AnyFunction function_;
  const ImageTraits &image_;
  const KernelEnvironment *environment_ = nullptr;
  mutable LoopHistory history_;
};

} // namespace ferry::host
