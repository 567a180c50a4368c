#include "tool/shell.h"

#include <algorithm>
#include <cctype>

namespace ferry::tool {
namespace {

bool isPlain(unsigned char character) {
  return character > 127 || std::isalnum(character) ||
         std::string_view("@%+=:,./_-").contains(static_cast<char>(character));
}

} // namespace

bool isPlainWord(std::string_view word) { return !word.empty() && std::ranges::all_of(word, isPlain); }

std::string quoteWord(std::string_view word) {
  if (isPlainWord(word)) return std::string(word);
  // The two readers disagree about a backslash inside quotes, so it stands outside them, as a quote must.
  std::string quoted = "'";
  for (const char character : word) {
    if (character == '\'' || character == '\\')
      quoted += {'\'', '\\', character, '\''};
    else
      quoted += character;
  }
  return quoted + '\'';
}

} // namespace ferry::tool
