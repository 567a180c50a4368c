#pragma once

#include <ferry/plugin.h>

#include <span>

namespace ferry {

// A plugin that has not been started. Knowing it costs nothing, so a machine without its driver loses nothing.
struct PluginSource {
  const char *name;
  // The ELF machine of the images that it runs.
  std::uint16_t machine;
  // Throws with the reason if the plugin is not in this build.
  std::unique_ptr<plugin::Plugin> (*create)();
};

// In the order in which their devices are numbered: GPUs first.
std::span<const PluginSource> pluginCatalog();

} // namespace ferry
