#include "platform/loaded_images.h"

#include "observe/events.h"
#include "support/fail.h"

#include <algorithm>

namespace ferry {

struct LoadedImages::Image {
  std::shared_ptr<Library> library;
  std::unique_ptr<plugin::Module> module; // null if the library has no image for the device
  std::vector<HostAddress> variables, kernels;
  bool destructed = false;
};

std::shared_ptr<LoadedImages::Image> LoadedImages::findImage(const Library &library) {
  const std::lock_guard guard(lock_);
  return images_.lookup(&library);
}

plugin::Module *LoadedImages::load(const std::shared_ptr<Library> &library, int deviceCount) {
  if (const auto image = findImage(*library)) return image->module.get();
  const Turns::Turn turn(loading_);
  if (const auto image = findImage(*library)) return image->module.get();

  std::vector<std::shared_ptr<Image>> retired;
  {
    const std::lock_guard guard(lock_);
    retired.swap(retired_);
  }
  retired.clear();

  const auto image = std::make_shared<Image>(Image{library, loadBestImage(*library)});
  const std::lock_guard loaded(library->unloading);
  if (library->unloaded) return nullptr;
  if (const auto winner = findImage(*library)) return winner->module.get();
  try {
    if (image->module) start(*image, deviceCount);
    const std::lock_guard guard(lock_);
    images_[library.get()] = image;
  } catch (...) {
    forgetVariables(*image);
    throw;
  }
  return image->module.get();
}

std::unique_ptr<plugin::Module> LoadedImages::loadBestImage(Library &library) {
  Device &device = environment_.device();
  plugin::Image best;
  std::vector<std::byte> copy;
  {
    const std::lock_guard loaded(library.unloading);
    if (library.unloaded) return nullptr;
    int bestRank = 0;
    for (const plugin::Image image : library.images) {
      if (const int rank = device.driver().rank(image); rank > bestRank) {
        bestRank = rank;
        best = image;
      }
    }
    if (bestRank == 0) return nullptr;
    // Loading may need the dynamic loader, which a thread that waits to unload this library is holding.
    if (!library.binary.isExecutable) {
      copy.assign(best.begin(), best.end());
      best = copy;
    }
  }
  std::unique_ptr<plugin::Module> module = device.driver().load(best);
  if (observe::listening()) observe::emit(observe::ImageLoaded{device.id(), best});
  return module;
}

void LoadedImages::start(Image &image, int deviceCount) {
  Device &device = environment_.device();
  const auto transfer = [&](plugin::Direction direction, HostAddress host, DeviceAddress address) {
    const plugin::Copy copy{host, address, sizeof(void *)};
    runOnQueue(device, [&](plugin::Queue &queue) { queue.copy({direction, {&copy, 1}, {}}); });
  };

  const Construct construct{.device = device.id(), .name = "declare target"};
  for (const Library::Variable &variable : image.library->variables) {
    // The device linker drops a variable that no kernel uses, and an inline one may be another library's already.
    const std::optional<DeviceRange> storage = image.module->findVariable(variable.name);
    if (!storage || environment_.find(variable.host)) continue;
    if (storage->size() < variable.host.size())
      fail(Error::Kind::Program, "'{}' has {} bytes on the host but {} on device {}\ngive it one type on both",
           variable.name, variable.host.size(), storage->size(), number(device.id()));
    if (variable.isLink && environment_.sharesHostMemory())
      transfer(plugin::Direction::ToDevice, variable.host.begin, storage->begin);
    environment_.associate(construct, variable.host, storage->begin, Entry::Owner::Image, Name(variable.name));
    image.variables.push_back(variable.host.begin);
  }

  // Each name is that of a device variable which holds the function's address.
  std::vector<plugin::IndirectFunction> functions;
  for (const Library::Function &function : image.library->indirectFunctions) {
    const std::optional<DeviceRange> holder = image.module->findVariable(function.name);
    if (!holder) continue;
    std::uintptr_t address = 0;
    transfer(plugin::Direction::ToHost, HostAddress(&address), holder->begin);
    functions.push_back({function.host, DeviceAddress(address)});
  }
  std::ranges::sort(functions, {}, &plugin::IndirectFunction::host);
  image.module->construct({deviceCount, functions});
}

LoadedKernel LoadedImages::resolve(const std::shared_ptr<Library> &library, const Library::Function &kernel,
                                   int deviceCount) {
  plugin::Module *module = load(library, deviceCount);
  if (!module) return {};
  const LoadedKernel loaded{module->findKernel(kernel.name), kernel.name};
  if (!loaded.kernel)
    fail(Error::Kind::Unavailable, "the image of {} for device {} has no kernel '{}'", library->binary.path,
         number(environment_.device().id()), kernel.name);
  const std::lock_guard guard(lock_);
  const auto image = images_.find(library.get());
  if (image == images_.end()) return {};
  image->second->kernels.push_back(kernel.host);
  return kernels_.try_emplace(kernel.host.bits(), loaded).first->second;
}

void LoadedImages::unload(const Library &library, bool forget) {
  const std::shared_ptr<Image> image = findImage(library);
  if (!image) return;
  if (forget) {
    const std::lock_guard guard(lock_);
    retired_.push_back(image);
    images_.erase(&library);
    for (const HostAddress kernel : image->kernels) kernels_.erase(kernel.bits());
  }
  if (image->module && !std::exchange(image->destructed, true)) image->module->destruct();
  if (forget) forgetVariables(*image);
}

void LoadedImages::forgetVariables(Image &image) {
  const Construct construct{.device = environment_.device().id(), .name = "declare target"};
  for (const HostAddress variable : std::exchange(image.variables, {}))
    environment_.disassociate(construct, variable, Entry::Owner::Image);
}

} // namespace ferry
