#pragma once

#include "gpu/driver_library.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <string>
#include <vector>

namespace ferry::amdgpu {

// The functions of ROCr that Ferry calls, with the types that its headers give them. ROCr runs while this lives.
class Api {
  gpu::DriverLibrary library_;

public:
  // Calling it throws if the function returns a status other than success.
  template <class Signature> struct Call : gpu::DriverCall<Signature> {
    Call(const Api &api, const char *name) : gpu::DriverCall<Signature>(api.library_, name, name), api(api) {}

    template <class... Arguments> auto operator()(Arguments... arguments) const {
      if constexpr (std::is_same_v<decltype(this->unchecked(arguments...)), hsa_status_t>)
        check(this->unchecked(arguments...));
      else
        return this->unchecked(arguments...);
    }
    void check(hsa_status_t status) const {
      if (status != HSA_STATUS_SUCCESS) [[unlikely]]
        api.failIn(this->name, status);
    }

    // For the functions that write an attribute through their last argument.
    template <class Value, class... Arguments> Value get(Arguments... arguments) const {
      Value value{};
      (*this)(arguments..., &value);
      return value;
    }
    // For the functions that hand each of their items to a callback.
    template <class Item, class... Arguments> std::vector<Item> list(Arguments... arguments) const {
      std::vector<Item> items;
      const auto add = [](Item item, void *list) {
        static_cast<std::vector<Item> *>(list)->push_back(item);
        return HSA_STATUS_SUCCESS;
      };
      (*this)(arguments..., +add, &items);
      return items;
    }

    const Api &api;
  };

  Api();
  Api(const Api &) = delete;
  ~Api() { hsa_shut_down.unchecked(); }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_HSA_CALL(function)                                                                                       \
  Call<decltype(::function)> function { *this, #function }
  FERRY_HSA_CALL(hsa_status_string);
  FERRY_HSA_CALL(hsa_init);
  FERRY_HSA_CALL(hsa_shut_down);
  FERRY_HSA_CALL(hsa_system_get_info);
  FERRY_HSA_CALL(hsa_iterate_agents);
  FERRY_HSA_CALL(hsa_agent_get_info);
  FERRY_HSA_CALL(hsa_agent_iterate_isas);
  FERRY_HSA_CALL(hsa_isa_get_info_alt);
  FERRY_HSA_CALL(hsa_amd_register_system_event_handler);
  FERRY_HSA_CALL(hsa_amd_agent_iterate_memory_pools);
  FERRY_HSA_CALL(hsa_amd_agent_memory_pool_get_info);
  FERRY_HSA_CALL(hsa_amd_memory_pool_get_info);
  FERRY_HSA_CALL(hsa_amd_memory_pool_allocate);
  FERRY_HSA_CALL(hsa_amd_memory_pool_free);
  FERRY_HSA_CALL(hsa_amd_agents_allow_access);
  FERRY_HSA_CALL(hsa_amd_memory_lock);
  FERRY_HSA_CALL(hsa_amd_memory_unlock);
  FERRY_HSA_CALL(hsa_amd_pointer_info);
  FERRY_HSA_CALL(hsa_amd_memory_async_copy);
  FERRY_HSA_CALL(hsa_amd_memory_async_copy_rect);
  FERRY_HSA_CALL(hsa_amd_memory_fill);
  FERRY_HSA_CALL(hsa_code_object_reader_create_from_memory);
  FERRY_HSA_CALL(hsa_code_object_reader_destroy);
  FERRY_HSA_CALL(hsa_executable_create_alt);
  FERRY_HSA_CALL(hsa_executable_load_agent_code_object);
  FERRY_HSA_CALL(hsa_executable_freeze);
  FERRY_HSA_CALL(hsa_executable_destroy);
  FERRY_HSA_CALL(hsa_executable_get_symbol_by_name);
  FERRY_HSA_CALL(hsa_executable_symbol_get_info);
  FERRY_HSA_CALL(hsa_queue_create);
  FERRY_HSA_CALL(hsa_queue_destroy);
  FERRY_HSA_CALL(hsa_queue_add_write_index_relaxed);
  FERRY_HSA_CALL(hsa_queue_load_read_index_scacquire);
  FERRY_HSA_CALL(hsa_signal_create);
  FERRY_HSA_CALL(hsa_signal_destroy);
  FERRY_HSA_CALL(hsa_signal_load_scacquire);
  FERRY_HSA_CALL(hsa_signal_store_screlease);
  FERRY_HSA_CALL(hsa_signal_wait_scacquire);
#undef FERRY_HSA_CALL
  // NOLINTEND(bugprone-macro-parentheses)

  std::string describe(hsa_status_t status) const;

private:
  [[noreturn]] void failIn(const char *call, hsa_status_t status) const;
};

} // namespace ferry::amdgpu
