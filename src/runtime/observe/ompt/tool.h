#pragma once

#include <omp-tools.h>

#include <atomic>
#include <cstddef>

namespace ferry::observe::ompt {

// A construct or a routine, from its beginning to its end.
struct Region {
  int device = 0, host = 0;
  const void *code = nullptr;
  ompt_data_t *task = nullptr, *targetTask = nullptr;
  // The tool's own words, except that plain callbacks get numbers in them.
  ompt_data_t data = ompt_data_none;
  ompt_id_t operation = ompt_id_none;
};

struct DataOperation {
  ompt_target_data_op_t type;
  void *source;
  int sourceDevice;
  void *destination;
  int destinationDevice;
  std::size_t bytes;
};

// The callbacks that a tool has registered with libomp. Of each pair, the EMI one is called if there is one.
// They are looked up at each event, since a tool may change them, and has none once libomp has ended it.
class Tool {
public:
  // Null if the process has no libomp or no tool.
  static Tool *connect();

  void initializeDevice(int device, const char *type, ompt_device_t *handle) const;
  void finalizeDevice(int device) const;
  void load(int device, const void *image, std::size_t bytes);

  // Gives the region the tasks that the calling thread runs.
  void findTasks(Region &region) const;
  void target(ompt_scope_endpoint_t endpoint, ompt_target_t kind, bool nowait, Region &region);
  void dataOperation(ompt_scope_endpoint_t endpoint, const DataOperation &operation, Region &region);
  void submit(ompt_scope_endpoint_t endpoint, unsigned teams, Region &region);

private:
  explicit Tool(ompt_function_lookup_t lookup);

  template <class Callback> Callback callback(ompt_callbacks_t event) const;

  ompt_get_callback_t getCallback_;
  ompt_data_t *(*getTask_)();
  ompt_data_t *(*getTargetTask_)();
  int (*registerThread_)(void *);
  std::atomic<ompt_id_t> lastId_ = ompt_id_none;
};

} // namespace ferry::observe::ompt
