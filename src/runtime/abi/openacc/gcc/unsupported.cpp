// The parts of libgomp's interface that Ferry only warns about.
#include "abi/openacc/common/call.h"
#include "abi/openacc/gcc/abi.h"
#include "support/report.h"

#include <dlfcn.h>

namespace ferry::acc::gcc {
namespace {

void warnOfImage(const Construct &construct, int type) {
  static constinit std::atomic<bool> warned = false;
  if (warned.exchange(true)) return;
  const DeviceType target = typeOf(type);
  const char *vendor = target == DeviceType::Nvidia ? "NVIDIA" : target == DeviceType::Amd ? "AMD" : "other";
  report(Severity::Warning, construct.site,
         fmt::format("Ferry does not launch the image that GCC built for {} GPUs\n"
                     "OpenACC regions run on the CPU device instead; build with -foffload=disable to leave it out",
                     vendor));
}

// GCC's OpenMP stays with libgomp, which needs the image for that.
template <class... Arguments> void passToLibgomp(const Construct &construct, Arguments... arguments) {
  if (void *next = dlsym(RTLD_NEXT, construct.name)) reinterpret_cast<void (*)(Arguments...)>(next)(arguments...);
}

} // namespace

FERRY_EXPORT void GOMP_offload_register_ver(unsigned version, const void *table, int type, const void *image) noexcept {
  const Construct construct = FERRY_ACC_ROUTINE;
  orAbort(construct, [&] { warnOfImage(construct, type); });
  passToLibgomp(construct, version, table, type, image);
}

FERRY_EXPORT void GOMP_offload_register(const void *table, int type, const void *image) noexcept {
  const Construct construct = FERRY_ACC_ROUTINE;
  orAbort(construct, [&] { warnOfImage(construct, type); });
  passToLibgomp(construct, table, type, image);
}

FERRY_EXPORT void acc_prof_register(int /*event*/, void (* /*callback*/)(), int /*mode*/) noexcept {
  static constinit std::atomic<bool> warned = false;
  const Construct construct = FERRY_ACC_ROUTINE;
  if (warned.exchange(true)) return;
  orAbort(construct, [&] {
    report(Severity::Warning, construct.site,
           "Ferry does not call the callbacks of OpenACC's profiling interface\nuse 'ferry profile' or an OMPT tool");
  });
}

} // namespace ferry::acc::gcc
