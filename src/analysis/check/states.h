// The state of each byte in a program that reports its loads and stores. Above the three bits that instrumented code
// tests, a stale byte has the number of the store that made it so, among the writers of its region.
#pragma once

#include "check/sparse_bytes.h"

namespace ferry::check {

inline constexpr SparseBytes states(__ferry_shadow);

namespace state {

inline constexpr std::uint8_t alerts = shadow::loadAlert | shadow::storeAlert;
inline constexpr unsigned writerShift = 3, mostWriters = 29;

// Writer zero is unknown.
constexpr std::uint8_t hostStale(unsigned writer) { return alerts | writer << writerShift; }
constexpr std::uint8_t deviceStale(unsigned writer) { return shadow::onDevice | hostStale(writer); }
constexpr unsigned writerOf(std::uint8_t state) { return state >> writerShift; }
constexpr bool isStale(std::uint8_t state) { return (state & shadow::loadAlert) && writerOf(state) <= mostWriters; }

// No device has an equal or a newer copy.
inline constexpr std::uint8_t hostNewest = 0;
inline constexpr std::uint8_t hostInStep = shadow::storeAlert;
// Stale, but it has the value that the device wrote before its storage went.
inline constexpr std::uint8_t hostEqual = hostStale(30);
// Copied from a device byte that nothing wrote.
inline constexpr std::uint8_t hostUnwritten = hostStale(31);

inline constexpr std::uint8_t deviceNewest = shadow::onDevice;
inline constexpr std::uint8_t deviceInStep = shadow::onDevice | shadow::storeAlert;
inline constexpr std::uint8_t deviceOutside = deviceStale(30);
inline constexpr std::uint8_t deviceUnwritten = deviceStale(31);

} // namespace state

// Calls `visit` with each longest run of one state.
template <class Visit> void forEachRun(HostRange range, Visit visit) {
  while (!range.empty()) {
    const std::uint8_t state = states.get(range.begin);
    HostRange run{range.begin, range.begin};
    for (std::size_t step = 64; step != 0;) {
      const HostRange more = HostRange::of(run.end, std::min(step, range.end - run.end));
      const bool same = !more.empty() && states.all(more, {0xff, state});
      if (same) run.end = more.end;
      step = same ? std::min<std::size_t>(2 * step, 1 << 16) : more.size() / 2;
    }
    // Another thread may have changed the first byte meanwhile.
    if (run.empty()) continue;
    visit(run, state);
    range.begin = run.end;
  }
}

} // namespace ferry::check
