#include "catalog/plugin_catalog.h"

#include "host/host_plugin.h"

#include <elf.h>

namespace ferry {

std::span<const PluginSource> pluginCatalog() {
  static constexpr PluginSource sources[] = {
      {"host", EM_X86_64, host::createPlugin},
  };
  return sources;
}

} // namespace ferry
