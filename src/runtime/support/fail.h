#pragma once

#include <ferry/error.h>
#include <fmt/core.h>

namespace ferry {

template <class... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Error::Kind kind, fmt::format_string<Arguments...> message,
                                                 Arguments &&...arguments) {
  throw Error(kind, fmt::format(message, std::forward<Arguments>(arguments)...));
}

} // namespace ferry
