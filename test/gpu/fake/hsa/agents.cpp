#include "hsa/runtime.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace fake::hsa {
namespace {

constexpr std::uint64_t firstAgent = 0xa6e100, ownIsa = 0x15a0, genericIsa = 0x15a1;

std::string isaName(hsa_isa_t isa) {
  require(isa.handle == ownIsa || isa.handle == genericIsa, "there is no such ISA", HSA_STATUS_ERROR_INVALID_ISA);
  return "amdgcn-amd-amdhsa--" + (isa.handle == ownIsa ? targetId() : "gfx9-generic");
}

// The attribute is an array of this size, and all of it is written.
void putText(void *result, size_t bytes, const std::string &text) {
  std::memset(result, 0, bytes);
  text.copy(static_cast<char *>(result), bytes - 1);
}

} // namespace

Runtime &runtime() {
  static auto *const instance = new Runtime;
  return *instance;
}

std::string targetId() { return settings().architecture.empty() ? "gfx90a:sramecc+:xnack-" : settings().architecture; }

hsa_agent_t agentOf(int gpu) { return {firstAgent + 1 + gpu}; }

int numberOf(hsa_agent_t agent) {
  const int number = static_cast<int>(agent.handle - firstAgent - 1);
  require(number == cpu || std::ranges::count(runtime().visible, number) > 0, "there is no such agent",
          HSA_STATUS_ERROR_INVALID_AGENT);
  return number;
}

int gpuOf(hsa_agent_t agent) {
  require(numberOf(agent) != cpu, "the agent is no GPU", HSA_STATUS_ERROR_INVALID_AGENT);
  return numberOf(agent);
}

} // namespace fake::hsa

using namespace fake;
using namespace fake::hsa;

hsa_status_t hsa_status_string(hsa_status_t status, const char **text) {
  *text = status == HSA_STATUS_ERROR_EXCEPTION ? "HSA_STATUS_ERROR_EXCEPTION: a hardware exception"
          : status == HSA_STATUS_ERROR_FATAL   ? "HSA_STATUS_ERROR_FATAL: made to fail"
                                               : "HSA_STATUS_ERROR: another error";
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_init() {
  return enter(__func__, HSA_STATUS_ERROR, [] {
    if (stepFails("hsa_init")) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    // Exit handlers that were registered before this one find the runtime gone.
    [[maybe_unused]] static const int registered = std::atexit([] { runtime().exited = true; });
    if (runtime().users++ == 0) runtime().visible = visibleGpus("ROCR_VISIBLE_DEVICES");
    countResource("runtime", 1);
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_shut_down() {
  return releasingCall(__func__, [] {
    countResource("runtime", -1);
    if (--runtime().users > 0) return;
    runtime().pending.clear();
    runtime().faulted.clear();
    runtime().eventHandlers.clear();
  });
}

hsa_status_t hsa_system_get_info(hsa_system_info_t which, void *value) {
  return call(__func__, [&] {
    switch (which) {
    case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY: return put<std::uint64_t>(value, 1'000'000'000);
    case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT: return put(value, targetId().ends_with("xnack+"));
    default: require(false, "the fake does not know the attribute");
    }
  });
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void *), void *data) {
  return call(__func__, [&] {
    const std::vector<int> gpus = runtime().visible;
    const Unlocked unlocked;
    hsa_status_t status = visit(agentOf(cpu), data);
    for (const int gpu : gpus)
      if (status == HSA_STATUS_SUCCESS) status = visit(agentOf(gpu), data);
    return status;
  });
}

// Those of an MI210 under ROCr 5.2.
hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t which, void *value) {
  // AMD's attributes lie outside the range of the parameter's type.
  int attribute = 0;
  std::memcpy(&attribute, &which, sizeof attribute);
  return call(__func__, [&] {
    const auto word = [&](std::uint32_t number) { put(value, number); };
    const int number = numberOf(agent);
    require(number != cpu || attribute == HSA_AGENT_INFO_DEVICE, "the fake knows only the type of a CPU");
    switch (attribute) {
    case HSA_AGENT_INFO_DEVICE: put(value, number == cpu ? HSA_DEVICE_TYPE_CPU : HSA_DEVICE_TYPE_GPU); break;
    case HSA_AGENT_INFO_NAME: putText(value, 64, targetId().substr(0, targetId().find(':'))); break;
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME: putText(value, 64, "Fake GPU " + std::to_string(number)); break;
    case HSA_AMD_AGENT_INFO_UUID: putText(value, 21, number == 0 ? "GPU-f0f0f0f0f0f0f0f0" : "GPU-XX"); break;
    case HSA_AGENT_INFO_PROFILE: put(value, HSA_PROFILE_BASE); break;
    case HSA_AGENT_INFO_GRID_MAX_DIM: put(value, hsa_dim3_t{UINT32_MAX, UINT32_MAX, UINT32_MAX}); break;
    case HSA_AGENT_INFO_NODE: word(number + 1); break;
    case HSA_AGENT_INFO_WAVEFRONT_SIZE: word(64); break;
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE: word(1024); break;
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE: word(64); break; // so that rings fill up and wrap around
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT: word(104); break;
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU: word(32); break;
    default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*visit)(hsa_isa_t, void *), void *data) {
  return call(__func__, [&] {
    gpuOf(agent);
    const bool hasGeneric = targetId().starts_with("gfx906");
    const Unlocked unlocked;
    const hsa_status_t status = visit({ownIsa}, data);
    return status == HSA_STATUS_SUCCESS && hasGeneric ? visit({genericIsa}, data) : status;
  });
}

// As documented, the name has no terminator.
hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t which, void *value) {
  return call(__func__, [&] {
    const std::string name = isaName(isa);
    require(which == HSA_ISA_INFO_NAME || which == HSA_ISA_INFO_NAME_LENGTH, "the fake does not know the attribute");
    if (which == HSA_ISA_INFO_NAME)
      name.copy(static_cast<char *>(value), name.size());
    else
      put<std::uint32_t>(value, name.size());
  });
}

hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t handler, void *data) {
  return call(__func__, [&] { runtime().eventHandlers.emplace_back(handler, data); });
}
