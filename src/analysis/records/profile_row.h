#pragma once

#include "support/source.h"

#include <array>
#include <set>
#include <string_view>

namespace ferry::records {

// A running program keeps these in a file that it has mapped, so they survive whatever ends it.
struct Counters {
  std::int64_t calls = 0, nanoseconds = 0;
  std::int64_t bytesToDevice = 0, bytesFromDevice = 0;
  std::int64_t peakDeviceBytes = 0;
  // Of a row of waste, whose `calls` are the transfers or allocations that were not needed.
  std::int64_t bytesWasted = 0;
};

// The constructs of one kind at one place, or one kind of waste of one variable there.
struct ProfileRow {
  enum class Waste { SentAgain, SentBackUnchanged, NeverUsed, AllocatedInLoop };
  static constexpr std::array<std::string_view, 4> wasteNames{"sent-again", "sent-back-unchanged", "never-used",
                                                              "allocated-in-loop"};

  Place place;
  std::string construct;
  // Empty in a row of constructs.
  std::string waste, variable, fix;
  Counters counters;
  std::set<int> ranks;
};

} // namespace ferry::records
