#include "amdgpu/amd_program.h"

namespace ferry::amdgpu {

AmdProgram::AmdProgram(const Api &api, hsa_agent_t agent, gpu::Image image)
    : api_(api), agent_(agent), codeObject_(image), image_(image.begin(), image.end()) {
  const auto profile = api.hsa_agent_get_info.get<hsa_profile_t>(agent, HSA_AGENT_INFO_PROFILE);
  reader_ = api.hsa_code_object_reader_create_from_memory.get<hsa_code_object_reader_t>(image_.data(), image_.size());
  try {
    executable_ =
        api.hsa_executable_create_alt.get<hsa_executable_t>(profile, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, nullptr);
    api.hsa_executable_load_agent_code_object(executable_, agent, reader_, nullptr, nullptr);
    api.hsa_executable_freeze(executable_, nullptr);
  } catch (...) {
    unload();
    throw;
  }
}

void AmdProgram::unload() noexcept {
  if (executable_.handle) api_.hsa_executable_destroy.unchecked(executable_);
  api_.hsa_code_object_reader_destroy.unchecked(reader_);
}

std::optional<hsa_executable_symbol_t> AmdProgram::findSymbol(const char *name, hsa_symbol_kind_t kind) const {
  hsa_executable_symbol_t symbol{};
  const hsa_status_t status = api_.hsa_executable_get_symbol_by_name.unchecked(executable_, name, &agent_, &symbol);
  if (status == HSA_STATUS_ERROR_INVALID_SYMBOL_NAME) return std::nullopt;
  api_.hsa_executable_get_symbol_by_name.check(status);
  if (api_.hsa_executable_symbol_get_info.get<hsa_symbol_kind_t>(symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE) != kind)
    return std::nullopt;
  return symbol;
}

std::unique_ptr<gpu::Function> AmdProgram::findFunction(const char *name) {
  const auto kernel = codeObject_.kernels.find(name);
  if (kernel == codeObject_.kernels.end()) return nullptr;
  const auto symbol = findSymbol(kernel->second.descriptorSymbol.c_str(), HSA_SYMBOL_KIND_KERNEL);
  if (!symbol) return nullptr;
  return std::make_unique<AmdFunction>(kernel->second, api_.hsa_executable_symbol_get_info.get<std::uint64_t>(
                                                           *symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT));
}

std::optional<DeviceRange> AmdProgram::findVariable(const char *name) {
  const auto symbol = findSymbol(name, HSA_SYMBOL_KIND_VARIABLE);
  if (!symbol) return std::nullopt;
  const auto &info = api_.hsa_executable_symbol_get_info;
  const DeviceAddress address(info.get<std::uint64_t>(*symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS));
  return DeviceRange::of(address, info.get<std::uint32_t>(*symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE));
}

} // namespace ferry::amdgpu
