// Environment variables as people type them: blanks around a value and letter case do not matter, and an empty
// value is no value. One that cannot be read gets one warning and counts as unset.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace ferry::environment {

std::optional<std::string> text(const char *variable);
// 1, true, on, yes; 0, false, off, no.
std::optional<bool> flag(const char *variable);
// Decimal, or hexadecimal after 0x.
std::optional<std::int64_t> integer(const char *variable, std::int64_t least, std::int64_t most);
// A number with an optional unit: K, M, G or T, also as KB or KiB, all in powers of 1024.
std::optional<std::size_t> bytes(const char *variable);
// The position of the value among `choices`.
std::optional<std::size_t> choice(const char *variable, std::initializer_list<std::string_view> choices);

} // namespace ferry::environment
