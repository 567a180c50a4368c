#pragma once

#include <initializer_list>

// The name under which a driver exports a function. Its header may turn `cuMemAlloc` into `cuMemAlloc_v2`.
#define FERRY_SYMBOL_NAME(function) FERRY_QUOTED(function)
#define FERRY_QUOTED(text) #text

namespace ferry::gpu {

// A vendor's shared library. It stays loaded, because drivers leave threads and exit handlers behind.
class DriverLibrary {
public:
  // Loads the first of the files that exists.
  DriverLibrary(const char *description, std::initializer_list<const char *> files);

  // Throws if the library lacks the symbol.
  void *find(const char *symbol) const;

private:
  const char *description_;
  void *handle_ = nullptr;
};

// A driver's function, with the name that messages give it.
template <class Signature> struct DriverCall {
  DriverCall(const DriverLibrary &library, const char *name, const char *symbol)
      : name(name), unchecked(reinterpret_cast<Signature *>(library.find(symbol))) {}

  const char *name;
  Signature *unchecked;
};

} // namespace ferry::gpu
