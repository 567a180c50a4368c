#include "machine/loaded_code.h"

#include <sys/mman.h>

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <utility>

namespace fake {
namespace {

constexpr size_t mostArguments = 256;

void *openTwin(const std::string &twin) {
  // The loader takes a path that it has seen for the same library, so each is spelled differently.
  static unsigned opened = 0;
  std::string path = "/proc/self/fd/";
  for (unsigned bits = ++opened; bits > 0; bits /= 2) path += bits % 2 ? "./" : "/";
  const Unlocked unlocked;
  const int file = memfd_create("fake-gpu-twin", MFD_CLOEXEC);
  require(write(file, twin.data(), twin.size()) == std::ssize(twin), "the CPU image cannot be written");
  void *handle = dlopen((path + std::to_string(file)).c_str(), RTLD_NOW | RTLD_LOCAL);
  close(file);
  if (!handle) throw Misuse{dlerror(), 0};
  return handle;
}

// The caller removes the arguments, so a kernel does not mind having too many.
template <size_t... index>
void callKernel(void *kernel, const std::vector<std::uintptr_t> &words, std::index_sequence<index...>) {
  reinterpret_cast<void (*)(decltype(index)...)>(kernel)(words[index]...);
}

bool isSpecial(const std::string &kernel, const std::string &kind) {
  return kernel == "nvptx$device$" + kind || kernel == "amdgcn.device." + kind;
}

// What the fake puts into a variable that points to a constructor: the priority that ends its name.
std::uint64_t constructorMark(const std::string &name) {
  return 0xc0de00000 + std::stoul(name.substr(name.rfind('_') + 1));
}

} // namespace

LoadedCode::LoadedCode(Image image, int gpu)
    : image_(std::move(image)), gpu_(gpu),
      constructed_(std::ranges::none_of(image_.kernels, [](auto &each) { return isSpecial(each.first, "init"); })) {
  std::string target = image_.processor;
  for (const std::string &feature : image_.features) target += ':' + feature;
  trace("loads an image for " + target);
  if (const std::string twin = findTwin(image_); !twin.empty()) twin_ = openTwin(twin);
}

LoadedCode::~LoadedCode() { unload(); }

void LoadedCode::unload() {
  unloaded_ = true;
  for (const auto &[name, region] : std::exchange(variables_, {})) release(*region);
  if (void *twin = std::exchange(twin_, nullptr)) {
    const KernelAccess access;
    const Unlocked unlocked;
    dlclose(twin);
  }
}

const Region *LoadedCode::variable(const std::string &name) {
  const auto declared = image_.variables.find(name);
  if (declared == image_.variables.end()) return nullptr;
  const Region *&region = variables_[name];
  if (region) return region;
  const std::string &contents = declared->second;
  if (const void *address = twin_ ? dlsym(twin_, name.c_str()) : nullptr) {
    // A device's constants can be written by a copy.
    const auto page = reinterpret_cast<std::uintptr_t>(address) & -static_cast<std::uintptr_t>(getpagesize());
    mprotect(reinterpret_cast<void *>(page), reinterpret_cast<std::uintptr_t>(address) + contents.size() - page,
             PROT_READ | PROT_WRITE);
    return region = &adopt(address, contents.size(), Place::Variable, gpu_);
  }
  region = allocate(contents.size(), Place::Variable, -1, 256);
  findRegion(region->begin)->owner = gpu_;
  std::memcpy(backDoor(region->begin), contents.data(), contents.size());
  if (name.starts_with("__init_array_object_") || name.starts_with("__fini_array_object_")) {
    const std::uint64_t mark = constructorMark(name);
    std::memcpy(backDoor(region->begin), &mark, sizeof mark);
  }
  return region;
}

template <class Value> Value LoadedCode::read(const std::string &name, size_t offset) {
  Value value{};
  if (const Region *region = variable(name)) std::memcpy(&value, backDoor(region->begin + offset), sizeof value);
  return value;
}

void LoadedCode::checkConstructorList(const std::string &kind) {
  std::vector<std::uint64_t> expected;
  for (const auto &[name, contents] : image_.variables)
    if (name.starts_with("__" + kind + "_array_object_")) expected.push_back(constructorMark(name));
  if (expected.empty()) return;
  std::ranges::sort(expected);
  const auto start = read<std::uintptr_t>("__" + kind + "_array_start");
  const size_t bytes = read<std::uintptr_t>("__" + kind + "_array_end") - start;
  require(bytes == expected.size() * sizeof expected[0] && findRegion(start, bytes) &&
              std::memcmp(backDoor(start), expected.data(), bytes) == 0,
          "the list of constructors or destructors is not whole and in order");
}

void LoadedCode::checkReduction(const Launch &launch, std::uintptr_t environment) {
  const auto sizes = read<std::array<std::uint32_t, 2>>(launch.kernel + "_kernel_environment", 20);
  const size_t bytes = size_t{sizes[0]} * sizes[1];
  if (bytes == 0) return;
  require(findRegion(environment, 16), "a reduction has no launch environment");
  std::array<std::uint64_t, 2> words{};
  std::memcpy(words.data(), backDoor(environment), sizeof words);
  require(words[0] == 0, "a reduction's counters are not zero");
  require(findRegion(words[1], bytes), "a reduction's buffer is too small");
  std::memset(backDoor(words[1]), 0xee, bytes);
  std::memset(backDoor(environment), 0xee, sizeof words[0]);
}

void *LoadedCode::prepare(Launch &launch, const std::vector<std::uintptr_t> &arguments) {
  require(!unloaded_, "a kernel runs after its image was unloaded");
  const std::string environment = "__omp_rtl_device_environment";
  if (variable(environment)) {
    require(read<std::uint64_t>(environment, 40) != 0, "the device environment has not been written");
    launch.deviceCount = read<std::uint32_t>(environment, 4);
    launch.deviceNumber = read<std::uint32_t>(environment, 8);
    const auto table = read<std::uintptr_t>(environment, 24);
    launch.indirectFunctions.resize(2 * read<std::uint64_t>(environment, 32));
    if (const size_t bytes = launch.indirectFunctions.size() * sizeof(std::uint64_t)) {
      require(findRegion(table, bytes), "the table of indirect functions is not on the device");
      std::memcpy(launch.indirectFunctions.data(), backDoor(table), bytes);
    }
  }
  if (const auto heap = read<std::array<std::uint64_t, 2>>("__omp_rtl_device_memory_pool"); heap[0]) {
    require(findRegion(heap[0], heap[1]), "the heap is not on the device");
    launch.heapBytes = heap[1];
  }
  recordLaunch(launch);

  // The twin's constructors and destructors run when it is opened and closed.
  for (const std::string kind : {"init", "fini"}) {
    if (!isSpecial(launch.kernel, kind)) continue;
    checkConstructorList(kind);
    constructed_ = true;
    return nullptr;
  }
  require(constructed_, "a kernel runs before the constructors of its image");
  checkReduction(launch, arguments.empty() ? 0 : arguments.front());
  void *kernel = twin_ ? dlsym(twin_, launch.kernel.c_str()) : nullptr;
  // A kernel that was not written in OpenMP has no twin, and does nothing.
  require(kernel || !launch.kernel.starts_with("__omp_offloading"), "the binary has no CPU image to stand in");
  return kernel;
}

Job LoadedCode::launch(Launch launch, std::vector<std::uintptr_t> arguments, std::function<void()> fault) {
  require(arguments.size() <= mostArguments, "the fake passes 256 arguments at most");
  arguments.resize(mostArguments);
  struct Running {
    KernelAccess access;
    std::future<void> end;
  };
  return [self = shared_from_this(), launch = std::move(launch), arguments = std::move(arguments),
          fault = std::move(fault), running = std::shared_ptr<Running>()]() mutable {
    if (running) {
      if (running->end.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
      running.reset();
      return true;
    }
    if (stepFails("kernel")) return fault(), false;
    void *kernel = self->prepare(launch, arguments);
    if (!kernel) return true;
    const auto run = [kernel, arguments] { callKernel(kernel, arguments, std::make_index_sequence<mostArguments>()); };
    // A kernel that may call the host has to run beside it.
    if (self->image_.variables.contains("__llvm_rpc_client")) {
      running = std::make_shared<Running>();
      running->end = std::async(std::launch::async, run);
      return false;
    }
    const KernelAccess access;
    const Unlocked unlocked;
    run();
    return true;
  };
}

} // namespace fake
