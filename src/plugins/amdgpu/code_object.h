// The metadata of an AMDGPU code object of version 4 or later, as LLVM's AMDGPUUsage document describes it.
#pragma once

#include <ferry/plugin.h>

#include <map>
#include <vector>

namespace ferry::amdgpu {

// What the host passes to a kernel besides its own arguments. All other hidden arguments are zero.
enum class Hidden { TeamsX, TeamsY, TeamsZ, ThreadsX, ThreadsY, ThreadsZ, Dimensions, DynamicSharedBytes, Queue };
constexpr std::size_t hiddenCount = static_cast<std::size_t>(Hidden::Queue) + 1;

struct KernelMetadata {
  // The place of a value, of eight bytes at most, among the kernel's arguments.
  struct Slot {
    std::uint32_t offset = 0, bytes = 0;
  };

  std::string descriptorSymbol;
  std::vector<Slot> arguments;
  std::array<Slot, hiddenCount> hidden{}; // empty where the kernel has none
  std::uint32_t argumentBytes = 0, sharedBytes = 0, privateBytes = 0, maxThreads = 0;
  bool dynamicStack = false;
};

struct CodeObject {
  explicit CodeObject(plugin::Image image);

  std::string target; // empty for an image of another kind
  std::map<std::string, KernelMetadata, std::less<>> kernels;
};

// Makes "gfx90a:xnack+" of "amdgcn-amd-amdhsa--gfx90a:xnack+".
std::string withoutTriple(std::string_view name);

// See plugin::Device::rank. The closer the processor and the more features named, the higher.
int rankTarget(std::string_view imageTarget, std::span<const std::string> gpuTargets);

} // namespace ferry::amdgpu
