#pragma once

#include "amdgpu/api.h"
#include "amdgpu/code_object.h"
#include "gpu/vendor.h"

namespace ferry::amdgpu {

struct AmdFunction final : gpu::Function {
  AmdFunction(const KernelMetadata &metadata, std::uint64_t descriptor) : metadata(metadata), descriptor(descriptor) {
    maxThreads = metadata.maxThreads;
    staticSharedBytes = metadata.sharedBytes;
  }

  const KernelMetadata &metadata;
  std::uint64_t descriptor;
};

class AmdProgram final : public gpu::Program {
public:
  AmdProgram(const Api &api, hsa_agent_t agent, gpu::Image image);
  AmdProgram(const AmdProgram &) = delete;
  ~AmdProgram() override { unload(); }

  std::unique_ptr<gpu::Function> findFunction(const char *name) override;
  std::optional<DeviceRange> findVariable(const char *name) override;

private:
  std::optional<hsa_executable_symbol_t> findSymbol(const char *name, hsa_symbol_kind_t kind) const;
  void unload() noexcept;

  const Api &api_;
  hsa_agent_t agent_;
  CodeObject codeObject_;
  // The bytes must outlive the reader, and the reader the executable.
  std::vector<std::byte> image_;
  hsa_code_object_reader_t reader_{};
  hsa_executable_t executable_{};
};

} // namespace ferry::amdgpu
