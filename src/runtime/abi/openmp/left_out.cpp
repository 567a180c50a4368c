// What LLVM's runtime offers and Ferry does not. A program that needs it stops with the feature's name.
#include "abi/openmp/layouts.h"
#include "platform/fatal.h"
#include "support/fail.h"

namespace {

[[noreturn]] void refuse(const char *name, const char *feature, const void *returnAddress) noexcept try {
  ferry::fail(ferry::Error::Kind::Program, "the program calls {}, but Ferry leaves out {}\nrun it on LLVM's runtime",
              name, feature);
} catch (...) {
  ferry::abortOnCurrentException({.site = ferry::Site::ofReturnAddress(returnAddress), .name = name});
}

} // namespace

#define FERRY_LEFT_OUT(name, feature)                                                                                  \
  FERRY_EXPORT void name() noexcept { refuse(#name, feature, __builtin_return_address(0)); }

FERRY_LEFT_OUT(__tgt_activate_record_replay, "record and replay")
FERRY_LEFT_OUT(__tgt_target_kernel_replay, "record and replay")
FERRY_LEFT_OUT(__llvmPushCallConfiguration, "kernel launches in the CUDA language")
FERRY_LEFT_OUT(__llvmPopCallConfiguration, "kernel launches in the CUDA language")
FERRY_LEFT_OUT(llvmLaunchKernel, "kernel launches in the CUDA language")
FERRY_LEFT_OUT(__tgt_register_rpc_callback, "the program's own handlers for remote procedure calls")
