#include "platform/device_roster.h"

#include "observe/events.h"
#include "support/elf.h"
#include "support/environment.h"

namespace ferry {
namespace {

size_t idleMemoryLimit(const plugin::DeviceInfo &info) {
  constexpr size_t mostByDefault = size_t{1} << 30;
  static const std::optional<size_t> setting = []() -> std::optional<size_t> {
    if (const auto bytes = environment::bytes("FERRY_POOL_LIMIT")) return bytes;
    // LLVM's way to turn its pool off.
    if (environment::bytes("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD") == 0) return 0;
    return std::nullopt;
  }();
  return setting.value_or(std::min(mostByDefault, info.memoryBytes / 8));
}

} // namespace

void DeviceRoster::admit(std::span<const plugin::Image> images) {
  std::vector<std::vector<plugin::Image>> byPlugin(plugins_.size());
  for (const plugin::Image image : images) {
    const std::uint16_t machine = openElf(image).getHeader().e_machine;
    const auto source = std::ranges::find(pluginCatalog(), machine, &PluginSource::machine);
    if (source == pluginCatalog().end())
      note(fmt::format("no plugin runs images of ELF machine {}", machine));
    else
      byPlugin[source - pluginCatalog().begin()].push_back(image);
  }
  for (size_t plugin = 0; plugin < byPlugin.size(); ++plugin) {
    if (byPlugin[plugin].empty()) continue;
    const Started &started = start(plugin);
    for (int index = 0; index < started.deviceCount; ++index) {
      if (std::ranges::any_of(byPlugin[plugin],
                              [&](plugin::Image image) { return started.plugin->canRun(index, image); }))
        enrol(plugin, index);
      else
        note(fmt::format("{}: no image was built for the architecture of its device {}", pluginCatalog()[plugin].name,
                         index));
    }
  }
}

std::vector<DeviceId> DeviceRoster::admitAll(std::string_view pluginName) {
  std::vector<DeviceId> ids;
  for (size_t plugin = 0; plugin < plugins_.size(); ++plugin) {
    if (pluginCatalog()[plugin].name != pluginName) continue;
    for (int index = 0, count = start(plugin).deviceCount; index < count; ++index)
      if (const std::optional<DeviceId> id = enrol(plugin, index)) ids.push_back(*id);
  }
  return ids;
}

const DeviceRoster::Started &DeviceRoster::start(size_t plugin) {
  const auto published = [&] {
    const std::lock_guard guard(lock_);
    return plugins_[plugin].get();
  };
  if (const Started *started = published()) return *started;
  const Turns::Turn turn(turns_);
  if (const Started *started = published()) return *started;

  auto started = std::make_unique<Started>();
  try {
    started->plugin = pluginCatalog()[plugin].create();
    started->deviceCount = started->plugin->countDevices();
  } catch (const Error &failure) {
    started->plugin.reset();
    note(fmt::format("{}: {}", pluginCatalog()[plugin].name, failure.what()));
  }
  const std::lock_guard guard(lock_);
  if (!plugins_[plugin]) plugins_[plugin].swap(started);
  return *plugins_[plugin];
}

std::optional<DeviceId> DeviceRoster::enrol(size_t plugin, int index) {
  const std::lock_guard guard(lock_);
  const int count = count_;
  for (int id = 0; id < count; ++id)
    if (slots_[id].plugin == plugin && slots_[id].index == index) return DeviceId(id);
  if (count == mostDevices) return std::nullopt;
  slots_[count].plugin = plugin;
  slots_[count].index = index;
  count_ = count + 1;
  return DeviceId(count);
}

OffloadDevice &DeviceRoster::open(DeviceId id) {
  Slot &slot = slots_[number(id)];
  if (OffloadDevice *device = slot.device) return *device;
  const Turns::Turn turn(turns_);
  if (OffloadDevice *device = slot.device) return *device;

  plugin::Plugin &plugin = *start(slot.plugin).plugin;
  std::unique_ptr<plugin::Device> driver = plugin.open(slot.index, id);
  const size_t limit = idleMemoryLimit(driver->info());
  auto device = std::make_unique<OffloadDevice>(id, plugin, std::move(driver), limit);
  if (OffloadDevice *winner = nullptr; !slot.device.compare_exchange_strong(winner, device.get())) return *winner;
  OffloadDevice &opened = *device.release();
  if (observe::listening()) observe::emit(observe::DeviceStarted{id, opened.device.info()});
  return opened;
}

std::vector<OffloadDevice *> DeviceRoster::opened() const {
  std::vector<OffloadDevice *> devices;
  for (const Slot &slot : std::span(slots_.data(), count()))
    if (OffloadDevice *device = slot.device) devices.push_back(device);
  return devices;
}

void DeviceRoster::note(const std::string &reason) {
  const std::lock_guard guard(lock_);
  if (std::ranges::find(reasons_, reason) == reasons_.end()) reasons_.push_back(reason);
}

std::string DeviceRoster::explain() {
  const std::lock_guard guard(lock_);
  std::string text;
  for (const std::string &reason : reasons_) text += '\n' + reason;
  return text;
}

} // namespace ferry
