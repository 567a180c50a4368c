#include "hsa/runtime.h"

#include <elf.h>

#include <algorithm>

using namespace fake;
using namespace fake::hsa;

hsa_status_t hsa_code_object_reader_create_from_memory(const void *bytes, size_t size,
                                                       hsa_code_object_reader_t *reader) {
  return call(__func__, [&] {
    require(bytes && size > 0, "the code object is empty");
    *reader = {runtime().readers.add({bytes, {static_cast<const char *>(bytes), size}})};
  });
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t handle) {
  return releasingCall(__func__, [&] {
    const Reader &reader = runtime().readers[handle.handle];
    require(std::memcmp(reader.bytes, reader.copy.data(), reader.copy.size()) == 0,
            "the bytes must outlive their reader");
    for (const auto &[id, executable] : runtime().executables.all())
      require(executable.reader.handle != handle.handle, "a reader must outlive its executable");
    runtime().readers.remove(handle.handle);
  });
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t profile, hsa_default_float_rounding_mode_t rounding, const char *,
                                       hsa_executable_t *executable) {
  return call(__func__, [&] {
    require(profile == HSA_PROFILE_BASE, "the profile is not the agent's");
    require(rounding != HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, "the rounding mode must be near or zero");
    *executable = {runtime().executables.add({})};
  });
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t handle, hsa_agent_t agent,
                                                   hsa_code_object_reader_t reader, const char *,
                                                   hsa_loaded_code_object_t *) {
  return call(__func__, [&] {
    Executable &executable = runtime().executables[handle.handle];
    require(!executable.frozen, "the executable is frozen", HSA_STATUS_ERROR_FROZEN_EXECUTABLE);
    Image image(runtime().readers[reader.handle].bytes, EM_AMDGPU);
    const std::string target = targetId() + ':';
    const auto offered = [&](const std::string &part) { return target.find(part + ':') != std::string::npos; };
    require(offered(image.processor) && std::ranges::all_of(image.features, offered), "the code is for another GPU",
            HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
    executable.gpu = gpuOf(agent);
    executable.reader = reader;
    executable.code = std::make_shared<LoadedCode>(std::move(image), executable.gpu);
  });
}

hsa_status_t hsa_executable_freeze(hsa_executable_t handle, const char *) {
  return call(__func__, [&] { runtime().executables[handle.handle].frozen = true; });
}

hsa_status_t hsa_executable_destroy(hsa_executable_t handle) {
  return releasingCall(__func__, [&] {
    const Executable executable = runtime().executables[handle.handle];
    for (const auto &[name, symbol] : executable.symbols) runtime().symbols.remove(symbol);
    runtime().executables.remove(handle.handle);
    if (executable.code) executable.code->unload();
  });
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t handle, const char *text, const hsa_agent_t *agent,
                                               hsa_executable_symbol_t *result) {
  return call(__func__, [&] {
    Executable &executable = runtime().executables[handle.handle];
    require(executable.frozen && executable.code, "addresses are known only in a frozen executable");
    require(agent && gpuOf(*agent) == executable.gpu, "the symbols belong to another agent");
    std::string name = text;
    const bool kernel = name.ends_with(".kd");
    if (kernel) name.resize(name.size() - 3);
    const Image &image = executable.code->image();
    if (kernel ? !image.kernels.contains(name) : !image.variables.contains(name))
      return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
    std::uint64_t &symbol = executable.symbols[text];
    if (!symbol) symbol = runtime().symbols.add({executable.code, name, executable.gpu, kernel});
    *result = {symbol};
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t handle, hsa_executable_symbol_info_t which,
                                            void *value) {
  return call(__func__, [&] {
    const Symbol &symbol = runtime().symbols[handle.handle];
    if (which == HSA_EXECUTABLE_SYMBOL_INFO_TYPE)
      return put(value, symbol.kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
    require(symbol.kernel == (which == HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT), "the symbol is of another kind");
    switch (which) {
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT: return put(value, handle.handle);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS: return put(value, symbol.code->variable(symbol.name)->begin);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE:
      return put<std::uint32_t>(value, symbol.code->variable(symbol.name)->bytes);
    default: require(false, "the fake does not know the attribute");
    }
  });
}
