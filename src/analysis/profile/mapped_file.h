#pragma once

#include <span>
#include <string>

namespace ferry::profile {

// Writes `contents` at `offset`, and returns those bytes of the file as memory. What is stored there reaches the file
// however the process ends. Writing first makes a full disk an exception here, and not a signal later.
std::span<char> writeAndMap(const std::string &path, std::size_t offset, std::string_view contents);
void unmap(std::span<char> bytes);

} // namespace ferry::profile
