// Sees a kernel's accesses to a few suspect bytes without any help from its compiler: their pages are protected, and
// each instruction that touches them is let through alone. One watch runs at a time.
#pragma once

#include <ferry/address.h>

#include <vector>

namespace ferry::check::watch {

inline constexpr std::size_t pageBytes = 4096;

struct Span {
  // Its pages must be readable and writable, and hold nothing that a system call could be given meanwhile.
  HostRange range;
  // For each byte: whether a load that starts there counts, as long as the byte has its present value.
  // If empty, every load and store counts.
  std::vector<bool> suspect;

  // Set by the watch, at the first access that counts. `code` is just past the instruction's start.
  HostAddress touched, code;
  bool byStore = false, byLauncher = false;
};

// False if no watch can run now. The spans must stay in place until `stop`.
bool start(std::vector<Span> &spans);
// For each further thread, before it runs the kernel's code.
void threadJoins() noexcept;
// Does nothing without a watch.
void stop();

} // namespace ferry::check::watch
