#pragma once

#include <string>
#include <string_view>

namespace ferry::tool {

// Whether a shell passes the word on as it is, quoted or not.
bool isPlainWord(std::string_view word);
// The word as a POSIX shell, or a compiler's response file, reads it back.
std::string quoteWord(std::string_view word);

} // namespace ferry::tool
