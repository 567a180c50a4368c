#pragma once

#include "support/host_binary.h"

#include <ferry/plugin.h>

#include <mutex>
#include <vector>

namespace ferry {

// The device code that one executable or shared library has registered, in no compiler's terms.
struct Library {
  struct Function {
    HostAddress host;
    const char *name;
  };
  struct Variable {
    HostRange host;
    const char *name;
    // A pointer through which the device reaches a variable that has no storage in the image.
    bool isLink;
  };

  std::vector<plugin::Image> images;
  std::vector<Function> kernels, indirectFunctions;
  std::vector<Variable> variables;
  bool requiresSharedMemory = false;

  // Set by the platform.
  HostBinary binary;
  // Held while the images, the names or the variables of a shared library are read: it may be unloaded at any time.
  std::mutex unloading;
  bool unloaded = false;
};

} // namespace ferry
