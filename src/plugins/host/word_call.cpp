#include "host/word_call.h"

#include "support/fail.h"

#include <algorithm>
#include <array>
#include <utility>

namespace ferry::host {
namespace {

template <std::size_t... Index>
void spread(AnyFunction function, [[maybe_unused]] const std::uintptr_t *words, std::index_sequence<Index...>) {
  reinterpret_cast<void (*)(decltype(Index)...)>(function)(words[Index]...);
}

template <std::size_t Count> void callExactly(AnyFunction function, const std::uintptr_t *words) {
  spread(function, words, std::make_index_sequence<Count>());
}

// The caller cleans up the stack, so a function does not notice arguments after its last.
template <std::size_t Count> [[gnu::noinline]] void callPadded(AnyFunction function, Words words) {
  std::array<std::uintptr_t, Count> padded{};
  std::ranges::copy(words, padded.begin());
  callExactly<Count>(function, padded.data());
}

constexpr auto exactCallers = []<std::size_t... Count>(std::index_sequence<Count...>) {
  return std::array{&callExactly<Count>...};
}(std::make_index_sequence<25>());

} // namespace

void callWithWords(AnyFunction function, Words words) {
  if (words.size() < exactCallers.size()) [[likely]]
    return exactCallers[words.size()](function, words.data());
  if (words.size() <= 64) return callPadded<64>(function, words);
  if (words.size() <= 256) return callPadded<256>(function, words);
  if (words.size() <= mostWords) return callPadded<mostWords>(function, words);
  fail(Error::Kind::Program,
       "the region has {} arguments, and the CPU device takes at most {}\ngather its variables in a struct",
       words.size(), mostWords);
}

} // namespace ferry::host
