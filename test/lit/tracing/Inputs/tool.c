// An OMPT tool that prints each device callback. TOOL_CALLBACKS is "emi" or "plain".
#define _GNU_SOURCE
#include <dlfcn.h>
#include <omp-tools.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const kinds[] = {[ompt_target] = "target",
                                    [ompt_target_enter_data] = "enter",
                                    [ompt_target_exit_data] = "exit",
                                    [ompt_target_update] = "update",
                                    [ompt_target_nowait] = "target-nowait"};
static const char *const operations[] = {[ompt_target_data_alloc] = "alloc",
                                         [ompt_target_data_transfer_to_device] = "to",
                                         [ompt_target_data_transfer_from_device] = "from",
                                         [ompt_target_data_delete] = "delete",
                                         [ompt_target_data_associate] = "associate",
                                         [ompt_target_data_disassociate] = "disassociate"};
static const char *const endpoints[] = {[ompt_scope_begin] = "begin", [ompt_scope_end] = "end"};
static _Atomic unsigned long lastId = 1000;

static const char *caller(const void *code) {
  Dl_info info;
  return dladdr(code, &info) && info.dli_sname ? info.dli_sname : "?";
}

// Real tools ask the runtime from inside their callbacks.
static const char *where(int device) {
  static const char *const devices[] = {"none", "0", "1", "2", "3"};
  return device == omp_get_initial_device() ? "host" : devices[device + 1];
}

static void deviceInitialize(int device, const char *type, ompt_device_t *handle, ompt_function_lookup_t lookup,
                             const char *documentation) {
  printf("initialize device=%s type=%s handle=%d tracing=%d\n", where(device), type, handle != NULL,
         lookup("ompt_start_trace") != NULL);
}

static void deviceFinalize(int device) { printf("finalize device=%d\n", device); }

static void deviceLoad(int device, const char *file, int64_t offset, void *address, size_t bytes, void *image,
                       void *onDevice, uint64_t module) {
  printf("load device=%s format=%.3s\n", where(device), bytes > 4 ? (char *)image + 1 : "");
}

static void target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device, ompt_data_t *task, ompt_id_t id,
                   const void *code) {
  printf("%s %s id=%lu device=%s task=%d in=%s\n", endpoints[endpoint], kinds[kind], id, where(device), task != NULL,
         caller(code));
}

static void dataOperation(ompt_id_t id, ompt_id_t operation, ompt_target_data_op_t type, void *source, int sourceDevice,
                          void *destination, int destinationDevice, size_t bytes, const void *code) {
  printf("%s id=%lu op=%lu %s:%p -> %s:%p bytes=%zu in=%s\n", operations[type], id, operation, where(sourceDevice),
         source, where(destinationDevice), destination, bytes, caller(code));
}

static void submit(ompt_id_t id, ompt_id_t operation, unsigned teams) {
  printf("submit id=%lu op=%lu teams=%u\n", id, operation, teams);
}

static void targetEmi(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device, ompt_data_t *task,
                      ompt_data_t *targetTask, ompt_data_t *data, const void *code) {
  if (endpoint == ompt_scope_begin) data->value = ++lastId;
  target(kind, endpoint, device, task, data->value, code);
}

// An operation's line is printed at its end, with the number that it was given at its beginning.
static void dataOperationEmi(ompt_scope_endpoint_t endpoint, ompt_data_t *targetTask, ompt_data_t *data,
                             ompt_id_t *operation, ompt_target_data_op_t type, void *source, int sourceDevice,
                             void *destination, int destinationDevice, size_t bytes, const void *code) {
  if (endpoint == ompt_scope_begin)
    *operation = ++lastId;
  else
    dataOperation(data->value, *operation, type, source, sourceDevice, destination, destinationDevice, bytes, code);
}

static void submitEmi(ompt_scope_endpoint_t endpoint, ompt_data_t *data, ompt_id_t *operation, unsigned teams) {
  if (endpoint == ompt_scope_begin)
    *operation = ++lastId;
  else
    submit(data->value, *operation, teams);
}

static int initialize(ompt_function_lookup_t lookup, int initialDevice, ompt_data_t *data) {
  const ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
  set(ompt_callback_device_initialize, (ompt_callback_t)deviceInitialize);
  set(ompt_callback_device_finalize, (ompt_callback_t)deviceFinalize);
  set(ompt_callback_device_load, (ompt_callback_t)deviceLoad);
  if (strcmp(getenv("TOOL_CALLBACKS"), "emi") == 0) {
    set(ompt_callback_target_emi, (ompt_callback_t)targetEmi);
    set(ompt_callback_target_data_op_emi, (ompt_callback_t)dataOperationEmi);
    set(ompt_callback_target_submit_emi, (ompt_callback_t)submitEmi);
  } else {
    set(ompt_callback_target, (ompt_callback_t)target);
    set(ompt_callback_target_data_op, (ompt_callback_t)dataOperation);
    set(ompt_callback_target_submit, (ompt_callback_t)submit);
  }
  printf("tool starts, initial device %d\n", initialDevice);
  return 1;
}

static void finalize(ompt_data_t *data) { puts("tool ends"); }

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
  static ompt_start_tool_result_t result = {initialize, finalize};
  return &result;
}
