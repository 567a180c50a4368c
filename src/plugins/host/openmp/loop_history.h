#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstdint>

namespace ferry::host {

// Decides whether a kernel's loop is over before other threads could have been started on it, from its earlier runs.
// Safe under threads; they may lose each other's updates, which costs only time.
class LoopHistory {
public:
  using Duration = std::chrono::nanoseconds;

  bool runsAlone(std::uint64_t tripCount) const { return tripCount <= shortTripCount_ && !keepsThreads_; }

  // For a kernel whose results could depend on the number of threads. They must not depend on timing.
  void keepThreads() {
    if (!keepsThreads_) keepsThreads_ = true;
  }

  // `share` is the time that one of the threads worked, and `whole` includes starting and joining them.
  void recordShared(std::uint64_t tripCount, int threads, Duration share, Duration whole) {
    if (keepsThreads_ || share * threads > breakEven(threads)) return;
    const Duration left = patience_.load() - std::min(whole, mostCountedPerRun);
    patience_.store(std::max(left, Duration::zero()), std::memory_order_relaxed);
    if (left <= Duration::zero() && tripCount > shortTripCount_) shortTripCount_ = tripCount;
  }

  // After a wrong guess, short runs must take as long in all before the next, so guesses can at most double the time.
  void recordAlone(int threads, Duration whole) {
    if (whole <= 2 * breakEven(threads)) return;
    shortTripCount_ = 0;
    patience_ = whole;
  }

private:
  // Starting and joining threads takes about a microsecond for each level of a tree of them.
  static constexpr Duration breakEven(int threads) {
    return std::chrono::microseconds(2 * std::bit_width(static_cast<unsigned>(threads - 1)));
  }

  static constexpr Duration mostCountedPerRun = std::chrono::microseconds(20);

  std::atomic<std::uint64_t> shortTripCount_ = 0;
  // Programs that launch a kernel only a few times have nothing to gain.
  std::atomic<Duration> patience_ = Duration(std::chrono::milliseconds(1));
  std::atomic<bool> keepsThreads_ = false;
};

} // namespace ferry::host
