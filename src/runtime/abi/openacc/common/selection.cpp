#include "abi/openacc/common/selection.h"

#include "support/environment.h"

namespace ferry::acc {
namespace {

constexpr size_t typeCount = static_cast<size_t>(DeviceType::Unsupported) + 1;
constexpr std::array<const char *, typeCount> typeNames{"host", "CPU", "NVIDIA", "AMD", "that type of"};
constexpr std::array<std::string_view, typeCount> pluginNames{"", "host", "cuda", "amdgpu", ""};

constexpr size_t indexOf(DeviceType type) { return std::to_underlying(type); }

struct Selection {
  DeviceType type = DeviceType::Default;
  std::array<int, typeCount> numbers{};
};

constinit std::atomic<bool> prefersImages = false;
constinit SpinLock latestLock;
constinit std::optional<Selection> latest;
constinit thread_local std::optional<Selection> threadSelection;

const Selection &fromEnvironment() {
  static const Selection selection = [] {
    using enum DeviceType;
    constexpr std::array types{Default, Host, NotHost, Cpu, Cpu, Nvidia, Nvidia, Amd, Amd, Amd};
    const auto type = environment::choice("ACC_DEVICE_TYPE", {"default", "host", "not_host", "cpu", "multicore",
                                                              "nvidia", "nvptx", "radeon", "gcn", "amd"});
    Selection read{types[type.value_or(0)]};
    read.numbers.fill(static_cast<int>(environment::integer("ACC_DEVICE_NUM", 0, INT_MAX).value_or(0)));
    return read;
  }();
  return selection;
}

const Selection &selection() {
  if (!threadSelection) {
    const Selection &initial = fromEnvironment();
    const std::lock_guard guard(latestLock);
    threadSelection = latest.value_or(initial);
  }
  return *threadSelection;
}

void select(const Selection &chosen) {
  threadSelection = chosen;
  detail::selected = nullptr;
  const std::lock_guard guard(latestLock);
  latest = chosen;
}

// A GPU counts only once there is an image for it.
std::vector<DeviceId> devicesOf(DeviceType type) {
  if (type == DeviceType::Cpu) return platform::devicesOf(pluginNames[indexOf(type)]);
  std::vector<DeviceId> devices;
  for (int index = 0; index < platform::deviceCount(); ++index)
    if (platform::pluginNameOf(DeviceId{index}) == pluginNames[indexOf(type)]) devices.push_back(DeviceId{index});
  return devices;
}

DeviceType offloadType() {
  if (prefersImages)
    for (const DeviceType type : {DeviceType::Nvidia, DeviceType::Amd})
      if (!devicesOf(type).empty()) return type;
  return DeviceType::Cpu;
}

[[noreturn]] void failNoDevice(DeviceType type, std::int64_t number, size_t count) {
  const char *name = typeNames[indexOf(type)];
  if (count != 0)
    fail(Error::Kind::Unavailable,
         "there is no {} device {}\nthe last has the number {}; check ACC_DEVICE_NUM and acc_set_device_num", name,
         number, count - 1);
  if (type == DeviceType::Cpu)
    fail(Error::Kind::Unavailable, "there is no CPU device\ncheck FERRY_CPU_DEVICES and OMP_TARGET_OFFLOAD");
  fail(Error::Kind::Unavailable,
       "no {} device has code for this program\nFerry does not launch the GPU images that GCC builds; "
       "their regions run on the CPU device\ncheck ACC_DEVICE_TYPE and acc_set_device_type",
       name);
}

} // namespace

void preferRegisteredImages() {
  if (!prefersImages.load(std::memory_order_relaxed)) prefersImages = true;
}

DeviceType resolve(DeviceType type) {
  if (type == DeviceType::Current || type == DeviceType::None) type = selection().type;
  if (type == DeviceType::Default) type = fromEnvironment().type;
  if (type == DeviceType::NotHost) return offloadType();
  if (type != DeviceType::Default) return type;
  type = offloadType();
  return devicesOf(type).empty() ? DeviceType::Host : type;
}

int countDevices(DeviceType type) {
  if (type == DeviceType::None) return 0;
  type = resolve(type);
  return type == DeviceType::Host ? 1 : static_cast<int>(devicesOf(type).size());
}

int selectedNumber(DeviceType type) {
  type = resolve(type);
  return type == DeviceType::Host ? 0 : selection().numbers[indexOf(type)];
}

void selectType(DeviceType type) {
  Selection chosen = selection();
  chosen.type = resolve(type);
  acceleratorOf(chosen.type, -1);
  select(chosen);
}

void selectNumber(DeviceType type, std::int64_t number) {
  Selection chosen = selection();
  chosen.type = resolve(type);
  if (number < 0) number = fromEnvironment().numbers.front();
  acceleratorOf(chosen.type, number);
  if (type == DeviceType::None) chosen.numbers.fill(static_cast<int>(number));
  chosen.numbers[indexOf(chosen.type)] = static_cast<int>(number);
  select(chosen);
}

Accelerator *acceleratorOf(DeviceType type, std::int64_t number) {
  type = resolve(type);
  if (type == DeviceType::Host) return nullptr;
  if (number < 0) number = selectedNumber(type);
  const std::vector<DeviceId> devices = devicesOf(type);
  if (number >= std::ssize(devices)) failNoDevice(type, number, devices.size());
  return &Accelerator::of(devices[number]);
}

void initDevices(DeviceType type, std::int64_t number) {
  if (number < 0)
    selectType(type);
  else
    selectNumber(resolve(type), number);
}

void shutDownDevices(const Construct &construct, DeviceType type, std::int64_t number) {
  if (RegionScope::active()) return;
  if (number >= 0) {
    if (Accelerator *accelerator = acceleratorOf(type, number)) accelerator->shutDown(construct);
    return;
  }
  for (const DeviceId id : devicesOf(resolve(type)))
    if (Accelerator *accelerator = Accelerator::find(id)) accelerator->shutDown(construct);
}

Accelerator *detail::openSelected() {
  // Fixing the type spares a thread that stays on the host the search for a default.
  const DeviceType type = resolve(DeviceType::Current);
  threadSelection->type = type;
  return selected = acceleratorOf(type, -1);
}

void waitFor(Accelerator *device, std::optional<Async> awaited, Async waiter) {
  if (!device || RegionScope::active()) return;
  if (device != selectedAccelerator()) waiter = Async::sync();
  if (awaited)
    device->queues().wait(*awaited, waiter);
  else
    device->queues().waitForAll(waiter);
}

} // namespace ferry::acc
