#include "support/analysis.h"

#include "support/host_binary.h"

#include <dlfcn.h>

#include <atomic>

namespace ferry {

// No lock is held across dlopen, since a library's constructor may come here with the loader's.
const Analysis *Analysis::load() {
  static constinit std::atomic<const Analysis *> loaded = nullptr;
  if (const Analysis *analysis = loaded.load()) return analysis;
  const std::string runtime = HostBinary::containing(HostAddress(&loaded))->path;
  void *library = dlopen((runtime.substr(0, runtime.rfind('/') + 1) + fileName).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library) loaded = static_cast<const Analysis *>(dlsym(library, "__ferry_analysis"));
  return loaded;
}

} // namespace ferry
