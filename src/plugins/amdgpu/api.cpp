#include "amdgpu/api.h"

#include "support/environment.h"
#include "support/fail.h"

namespace ferry::amdgpu {
namespace {

// ROCm's installer does not always put its libraries on the loader's path.
std::string libraryInRocm() {
  return environment::text("ROCM_PATH").value_or("/opt/rocm") + "/lib/libhsa-runtime64.so.1";
}

} // namespace

Api::Api() : library_("AMD's ROCr runtime", {"libhsa-runtime64.so.1", libraryInRocm().c_str()}) {
  if (const hsa_status_t status = hsa_init.unchecked(); status != HSA_STATUS_SUCCESS)
    fail(Error::Kind::Unavailable, "hsa_init failed: {}\nthere is no AMD GPU, or no right to open /dev/kfd",
         describe(status));
}

std::string Api::describe(hsa_status_t status) const {
  const char *text = nullptr;
  if (hsa_status_string.unchecked(status, &text) == HSA_STATUS_SUCCESS && text) return text;
  return fmt::format("status {:#x}", static_cast<unsigned>(status));
}

void Api::failIn(const char *call, hsa_status_t status) const {
  fail(Error::Kind::Driver, "{} failed: {}", call, describe(status));
}

} // namespace ferry::amdgpu
