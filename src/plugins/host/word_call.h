#pragma once

#include <cstdint>
#include <span>

namespace ferry::host {

using AnyFunction = void (*)();
using Words = std::span<const std::uintptr_t>;

inline constexpr std::size_t mostWords = 1024;

// Calls a function that takes each of its arguments as one pointer-sized word. Throws if there are too many.
void callWithWords(AnyFunction function, Words words);

} // namespace ferry::host
