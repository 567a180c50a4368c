#include "catalog/plugin_catalog.h"

#include "amdgpu/amdgpu_plugin.h"
#include "cuda/cuda_plugin.h"
#include "host/host_plugin.h"

#include <elf.h>

namespace ferry {

std::span<const PluginSource> pluginCatalog() {
  static constexpr PluginSource sources[] = {
      {"cuda", EM_CUDA, cuda::createPlugin},
      {"amdgpu", EM_AMDGPU, amdgpu::createPlugin},
      {"host", EM_X86_64, host::createPlugin},
  };
  return sources;
}

} // namespace ferry
