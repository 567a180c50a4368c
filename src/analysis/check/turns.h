// A page that is open for one thread is open for all, so while a thread steps on one, the rest of its kernel is held.
#pragma once

#include <csignal>

namespace ferry::check::turns {

// A lock that its holder may take again. One `give` ends the turn, and nothing happens if this thread has none.
void take();
void give();

// These need the turn.
void enlistThisThread();
void dismissAll();
// Sends the other enlisted threads a SIGSEGV, whose handler must call `holdIfAsked`.
void holdOthers();

// False if the signal is not from `holdOthers`. Otherwise it returns when that turn is over.
bool holdIfAsked(const siginfo_t &info);

} // namespace ferry::check::turns
