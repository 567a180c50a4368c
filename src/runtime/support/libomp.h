#pragma once

#include <dlfcn.h>

namespace ferry {

// Where dlsym finds the program's libomp. By name first, since a library that is opened with RTLD_LOCAL keeps its
// libomp out of the global scope; otherwise null, which is RTLD_DEFAULT.
inline void *libompHandle() { return dlopen("libomp.so.5", RTLD_LAZY | RTLD_NOLOAD); }

} // namespace ferry
