#pragma once

#include "mapping/data_environment.h"
#include "platform/library.h"
#include "platform/turns.h"

#include <llvm/ADT/DenseMap.h>

namespace ferry {

struct LoadedKernel {
  const plugin::Kernel *kernel = nullptr;
  const char *name = nullptr;
};

// The images that one device has loaded, with their kernels and their variables. Safe under threads.
class LoadedImages {
public:
  explicit LoadedImages(DataEnvironment &environment) : environment_(environment) {}

  // Without a kernel if it has not been resolved yet.
  LoadedKernel find(HostAddress host) {
    const std::lock_guard guard(lock_);
    return kernels_.lookup(host.bits());
  }
  // Without a kernel if the library has no image for this device.
  LoadedKernel resolve(const std::shared_ptr<Library> &library, const Library::Function &kernel, int deviceCount);

  // Loads the library's best image, enters its variables into the table and runs its constructors, unless that
  // has been done. Null if it has no image for this device.
  plugin::Module *load(const std::shared_ptr<Library> &library, int deviceCount);
  // Runs the image's destructors. With `forget`, its kernels and variables go too.
  void unload(const Library &library, bool forget);

  SpinLock &lock() { return lock_; }

private:
  struct Image;

  std::shared_ptr<Image> findImage(const Library &library);
  std::unique_ptr<plugin::Module> loadBestImage(Library &library);
  void start(Image &image, int deviceCount);
  void forgetVariables(Image &image);

  DataEnvironment &environment_;
  SpinLock lock_;
  Turns loading_;
  llvm::DenseMap<std::uintptr_t, LoadedKernel> kernels_;
  llvm::DenseMap<const Library *, std::shared_ptr<Image>> images_;
  // Unloaded at the next load. A process that is ending may still have threads inside them.
  std::vector<std::shared_ptr<Image>> retired_;
};

} // namespace ferry
