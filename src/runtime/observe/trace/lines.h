// What the two traces' lines share.
#pragma once

#include "observe/construct.h"
#include "observe/events.h"
#include "observe/trace/trace.h"

#include <fmt/core.h>

namespace ferry::observe::trace {

// With LIBOMPTARGET_DEBUG, every line has this in front.
inline constexpr std::string_view debugPrefix = "omptarget --> ";

inline std::string hex(std::uintptr_t bits) { return fmt::format("{:#018x}", bits); }
template <class Memory> std::string hex(Address<Memory> address) { return hex(address.bits()); }

std::string nameOf(Name name);
// "file:line:column", without the file's folder.
std::string shortPlace(const Place &place);
std::string_view languageOf(const Construct &construct);

Listener *makeDebugListener();

} // namespace ferry::observe::trace
