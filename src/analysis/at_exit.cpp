#include "at_exit.h"

#include <array>
#include <cstdlib>

namespace ferry {
namespace {

constinit std::array<void (*)(), 2> actions{};
constinit std::size_t count = 0;

// The loader runs all libraries' destructors from one exit handler. One that is added meanwhile comes after it.
[[gnu::destructor]] void addHandler() {
  if (count == 0) return;
  on_exit(
      [](int, void *) {
        while (count != 0) actions.at(--count)();
      },
      nullptr);
}

} // namespace

void runLastAtExit(void (*action)()) { actions.at(count++) = action; }

} // namespace ferry
