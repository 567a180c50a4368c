#pragma once

namespace ferry {

// Runs `action` at a normal exit, after the exit handlers of the program and the destructors of all its libraries.
void runLastAtExit(void (*action)());

} // namespace ferry
