#include "tool/devices.h"

#include "catalog/plugin_catalog.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

namespace ferry::tool {
namespace {

void printReason(std::string_view lead, llvm::StringRef reason) {
  for (; !reason.empty(); lead = "    ") {
    const auto [line, rest] = reason.split('\n');
    fmt::print("{}{}\n", lead, line.str());
    reason = rest;
  }
}

void printDevice(plugin::Plugin &plugin, int index) {
  try {
    const auto device = plugin.open(index, DeviceId{index});
    const plugin::DeviceInfo &info = device->info();
    fmt::print("  {}: {} ({}), {:.1f} GiB, UID {}\n", index, info.name, info.architecture,
               static_cast<double>(info.memoryBytes) / (1 << 30), info.uid);
  } catch (const std::exception &error) {
    printReason(fmt::format("  {}: cannot be opened: ", index), error.what());
  }
}

void printPlugin(const PluginSource &source) {
  try {
    const auto plugin = source.create();
    const int count = plugin->countDevices();
    fmt::print("{}: {} device{}\n", source.name, count, count == 1 ? "" : "s");
    for (int index = 0; index < count; ++index) printDevice(*plugin, index);
  } catch (const std::exception &error) {
    printReason(fmt::format("{}: no device: ", source.name), error.what());
  }
}

} // namespace

void printDevices() {
  for (const PluginSource &source : pluginCatalog()) printPlugin(source);
  fmt::print("\nA program numbers, in this order, the devices that it has code for.\n");
}

} // namespace ferry::tool
