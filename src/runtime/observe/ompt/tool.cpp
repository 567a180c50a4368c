#include "observe/ompt/tool.h"

#include "support/libomp.h"

#include <dlfcn.h>

namespace ferry::observe::ompt {
namespace {

template <class Function> Function *fromLibomp(const char *name) {
  auto *function = reinterpret_cast<Function *>(dlsym(libompHandle(), name));
  dlerror(); // a name that was not found is no error of the program's
  return function;
}

ompt_target_t withNowait(ompt_target_t kind) {
  return static_cast<ompt_target_t>(kind + (ompt_target_nowait - ompt_target));
}

} // namespace

Tool *Tool::connect() {
  auto *connectToLibomp = fromLibomp<void(ompt_start_tool_result_t *)>("ompt_libomp_connect");
  if (!connectToLibomp) return nullptr;

  // libomp keeps this record, and calls its initialiser at once if there is a tool.
  static constinit Tool *tool = nullptr;
  static constinit ompt_start_tool_result_t record{.initialize =
                                                       [](ompt_function_lookup_t lookup, int, ompt_data_t *) {
                                                         tool = new Tool(lookup);
                                                         return 1;
                                                       },
                                                   .finalize = [](ompt_data_t *) {},
                                                   .tool_data = ompt_data_none};
  connectToLibomp(&record);
  return tool;
}

Tool::Tool(ompt_function_lookup_t lookup)
    : getCallback_(reinterpret_cast<ompt_get_callback_t>(lookup("ompt_get_callback"))),
      getTask_(reinterpret_cast<decltype(getTask_)>(lookup("ompt_get_task_data"))),
      getTargetTask_(reinterpret_cast<decltype(getTargetTask_)>(lookup("ompt_get_target_task_data"))),
      registerThread_(fromLibomp<int(void *)>("__kmpc_global_thread_num")) {}

template <class Callback> Callback Tool::callback(ompt_callbacks_t event) const {
  ompt_callback_t found = nullptr;
  return getCallback_(event, &found) ? reinterpret_cast<Callback>(found) : nullptr;
}

void Tool::initializeDevice(int device, const char *type, ompt_device_t *handle) const {
  // Devices have no tracing interface.
  const ompt_function_lookup_t nothing = [](const char *) -> ompt_interface_fn_t { return nullptr; };
  if (const auto call = callback<ompt_callback_device_initialize_t>(ompt_callback_device_initialize))
    call(device, type, handle, nothing, nullptr);
}

void Tool::finalizeDevice(int device) const {
  if (const auto call = callback<ompt_callback_device_finalize_t>(ompt_callback_device_finalize)) call(device);
}

void Tool::load(int device, const void *image, size_t bytes) {
  if (const auto call = callback<ompt_callback_device_load_t>(ompt_callback_device_load))
    call(device, nullptr, -1, nullptr, bytes, const_cast<void *>(image), nullptr, ++lastId_);
}

void Tool::findTasks(Region &region) const {
  // Without a callback libomp may have shut down, and asking would start it again.
  if (!callback<ompt_callback_t>(ompt_callback_target_emi) && !callback<ompt_callback_t>(ompt_callback_target) &&
      !callback<ompt_callback_t>(ompt_callback_target_data_op_emi))
    return;
  registerThread_(nullptr); // libomp has no task for a thread that it has not met
  region.task = getTask_();
  region.targetTask = getTargetTask_();
}

void Tool::target(ompt_scope_endpoint_t endpoint, ompt_target_t kind, bool nowait, Region &region) {
  if (const auto call = callback<ompt_callback_target_emi_t>(ompt_callback_target_emi)) {
    call(nowait ? withNowait(kind) : kind, endpoint, region.device, region.task, region.targetTask, &region.data,
         region.code);
    return;
  }
  if (endpoint == ompt_scope_begin) region.data.value = ++lastId_;
  // Tools that were written for this callback are older than the kinds for nowait.
  if (const auto call = callback<ompt_callback_target_t>(ompt_callback_target))
    call(kind, endpoint, region.device, region.task, region.data.value, region.code);
}

void Tool::dataOperation(ompt_scope_endpoint_t endpoint, const DataOperation &operation, Region &region) {
  const auto &[type, source, sourceDevice, destination, destinationDevice, bytes] = operation;
  if (const auto emi = callback<ompt_callback_target_data_op_emi_t>(ompt_callback_target_data_op_emi)) {
    if (endpoint == ompt_scope_begin) region.operation = ompt_id_none;
    emi(endpoint, region.targetTask, &region.data, &region.operation, type, source, sourceDevice, destination,
        destinationDevice, bytes, region.code);
  } else if (const auto plain = callback<ompt_callback_target_data_op_t>(ompt_callback_target_data_op);
             plain && endpoint == ompt_scope_begin) {
    plain(region.data.value, ++lastId_, type, source, sourceDevice, destination, destinationDevice, bytes, region.code);
  }
}

void Tool::submit(ompt_scope_endpoint_t endpoint, unsigned teams, Region &region) {
  if (const auto emi = callback<ompt_callback_target_submit_emi_t>(ompt_callback_target_submit_emi)) {
    if (endpoint == ompt_scope_begin) region.operation = ompt_id_none;
    emi(endpoint, &region.data, &region.operation, teams);
  } else if (const auto plain = callback<ompt_callback_target_submit_t>(ompt_callback_target_submit);
             plain && endpoint == ompt_scope_begin) {
    plain(region.data.value, ++lastId_, teams);
  }
}

} // namespace ferry::observe::ompt
