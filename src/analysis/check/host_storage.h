// The objects of the host: heap blocks, static variables and stacks.
#pragma once

#include <ferry/address.h>

#include <atomic>
#include <optional>
#include <string>

namespace ferry::check {

struct Stack {
  HostRange extent;
  bool isMain = false;
  // No variable below this has been mapped since it came into scope.
  std::atomic<std::uintptr_t> lowestMapped = ~std::uintptr_t{0};

  // Null until the thread has asked for `ofThisThread`.
  static inline constinit thread_local Stack *known = nullptr;

  // These need the checker's lock. Only threads that have asked for their own stack are found.
  static Stack &ofThisThread();
  static Stack *containing(HostAddress address);
};

struct HostObject {
  HostRange range;
  // Of a static variable.
  std::string name;
  bool onHeap = false;
  // It belongs to the program's host code, not to a kernel or a library.
  bool hostData = false;

  // A heap block or a static variable.
  static std::optional<HostObject> at(HostAddress address);
};

} // namespace ferry::check
