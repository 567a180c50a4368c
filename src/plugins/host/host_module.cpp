#include "host/host_module.h"

#include "host/image_library.h"
#include "host/loaded_images.h"
#include "host/openmp/image_kernel.h"
#include "host/openmp/imports.h"
#include "host/openmp/teams.h"
#include "support/spin_lock.h"

#include <llvm/ADT/StringMap.h>

#include <map>
#include <mutex>

namespace ferry::host {
namespace {

constexpr auto nativeMachine = llvm::ELF::EM_X86_64;

class HostModule final : public plugin::Module {
public:
  HostModule(const ElfFile &elf, DeviceId device);
  ~HostModule() override;

  const plugin::Kernel *findKernel(const char *name) override {
    const auto found = kernels_.find(name);
    return found == kernels_.end() ? nullptr : &found->second;
  }

  std::optional<DeviceRange> findVariable(const char *name) override {
    const auto found = variables_.find(name);
    return found == variables_.end() ? std::nullopt : std::optional(found->second);
  }

  void construct(const plugin::ModuleEnvironment &environment) override {
    setDeviceCount(environment.deviceCount);
    traits_.indirectFunctions.assign(environment.indirectFunctions.begin(), environment.indirectFunctions.end());
    runOnDevice([this] { library_.runInitialisers(); });
  }

  void destruct() override {
    runOnDevice([this] {
      while (const std::optional handler = takeExitHandler()) handler->function(handler->argument);
      library_.runFinalisers();
    });
  }

  LoadedImage describe() const {
    return {device_, library_.extent(), library_.loadBias(), std::string(library_.path())};
  }

  // Only under `modulesLock`.
  static HostModule *containing(DeviceAddress address);

private:
  struct ExitHandler {
    void (*function)(void *);
    void *argument;
  };

  static AnyFunction findImport(std::string_view name, DeviceId device);
  void readSymbols(const DynamicSymbols &table);
  void runOnDevice(Body body) const { traits_.callsOpenMp ? runTargetRegion({}, body) : body(); }

  static int addExitHandler(void (*function)(void *), void *argument, void *owner);
  std::optional<ExitHandler> takeExitHandler();

  DeviceId device_;
  ImageLibrary library_;
  ImageTraits traits_;
  llvm::StringMap<ImageKernel> kernels_;
  llvm::StringMap<DeviceRange> variables_;
  std::vector<ExitHandler> exitHandlers_; // guarded by `modulesLock`
};

constinit SpinLock modulesLock;

// By the end of each module's extent.
std::map<DeviceAddress, HostModule *> &modules() {
  static auto &all = *new std::map<DeviceAddress, HostModule *>;
  return all;
}

HostModule::HostModule(const ElfFile &elf, DeviceId device)
    : device_(device), library_(elf, [device](std::string_view name) { return findImport(name, device); }) {
  readSymbols(DynamicSymbols(elf));
  if (traits_.callsOpenMp) findLibomp();
  const std::scoped_lock lock(modulesLock);
  modules().emplace(library_.extent().end, this);
}

HostModule::~HostModule() {
  const std::scoped_lock lock(modulesLock);
  modules().erase(library_.extent().end);
}

AnyFunction HostModule::findImport(std::string_view name, DeviceId device) {
  // The C library would destroy the image's objects at exit, while the host's destructors may still offload.
  if (name == "__cxa_atexit") return anyFunction(&addExitHandler);
  if (name.starts_with("omp_")) return findRoutine(name, device);
  return name.starts_with("__kmpc_") ? findConstructEntry(name) : nullptr;
}

void HostModule::readSymbols(const DynamicSymbols &table) {
  for (const auto &symbol : table.symbols) {
    const llvm::StringRef name = table.nameOf(symbol);
    const DeviceAddress address = library_.loadBias() + symbol.st_value;
    if (symbol.isUndefined()) {
      traits_.callsOpenMp |= dependsOnThreads(name);
      traits_.seesTeamCount |= revealsTeams(name);
    } else if (symbol.getType() == llvm::ELF::STT_FUNC) {
      kernels_.try_emplace(name, reinterpret_cast<AnyFunction>(address.bits()), traits_);
    } else if (!symbol.isAbsolute() && symbol.getType() != llvm::ELF::STT_TLS) {
      variables_.try_emplace(name, DeviceRange::of(address, symbol.st_size));
    }
  }
  for (const auto &variable : variables_) {
    llvm::StringRef name = variable.getKey();
    const auto kernel = name.consume_back("_kernel_environment") ? kernels_.find(name) : kernels_.end();
    if (kernel != kernels_.end())
      kernel->second.setEnvironment(static_cast<const KernelEnvironment *>(variable.second.begin.pointer()));
  }
}

HostModule *HostModule::containing(DeviceAddress address) {
  const auto next = modules().upper_bound(address);
  return next != modules().end() && next->second->library_.extent().contains(address) ? next->second : nullptr;
}

// `owner` is the address of the image's __dso_handle.
int HostModule::addExitHandler(void (*function)(void *), void *argument, void *owner) {
  const std::scoped_lock lock(modulesLock);
  HostModule *module = containing(DeviceAddress(owner));
  if (!module) return -1;
  try {
    module->exitHandlers_.push_back({function, argument});
  } catch (const std::bad_alloc &) {
    return -1;
  }
  return 0;
}

std::optional<HostModule::ExitHandler> HostModule::takeExitHandler() {
  const std::scoped_lock lock(modulesLock);
  if (exitHandlers_.empty()) return std::nullopt;
  const ExitHandler last = exitHandlers_.back();
  exitHandlers_.pop_back();
  return last;
}

} // namespace

bool isNativeImage(plugin::Image image) {
  ElfFile::Elf_Ehdr header;
  if (image.size() < sizeof header) return false;
  std::memcpy(&header, image.data(), sizeof header);
  return header.checkMagic() && header.e_machine == nativeMachine && header.e_type == llvm::ELF::ET_DYN;
}

std::unique_ptr<plugin::Module> loadModule(plugin::Image image, DeviceId device) {
  const ElfFile elf = openElf(image);
  if (!isNativeImage(image)) fail(Error::Kind::Unavailable, "a device image is not a shared object for this processor");
  return std::make_unique<HostModule>(elf, device);
}

std::optional<LoadedImage> findLoadedImage(DeviceAddress address) {
  const std::scoped_lock lock(modulesLock);
  const HostModule *module = HostModule::containing(address);
  return module ? std::optional(module->describe()) : std::nullopt;
}

} // namespace ferry::host
