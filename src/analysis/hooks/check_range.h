#pragma once

#include "hooks/shadow.h"

namespace ferry::shadow {

// Inlined into a hook, so that the access is that of the hook's caller.
[[gnu::always_inline]] inline void checkRange(const void *address, std::size_t bytes, std::uint32_t kind) {
  __ferry_check_access(address, bytes, kind, __builtin_return_address(0));
}

} // namespace ferry::shadow
