#include "gpu/driver_library.h"

#include "support/fail.h"

#include <dlfcn.h>

namespace ferry::gpu {

DriverLibrary::DriverLibrary(const char *description, std::initializer_list<const char *> files)
    : description_(description) {
  std::string reason;
  for (const char *file : files) {
    handle_ = dlopen(file, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (handle_) return;
    const char *error = dlerror();
    if (reason.empty()) reason = error;
  }
  fail(Error::Kind::Unavailable, "{} cannot be loaded: {}", description, reason);
}

void *DriverLibrary::find(const char *symbol) const {
  void *address = dlsym(handle_, symbol);
  if (!address) fail(Error::Kind::Unavailable, "{} is too old: it lacks {}", description_, symbol);
  return address;
}

} // namespace ferry::gpu
