#pragma once

#include "support/source.h"

#include <array>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

namespace ferry::records {

struct Finding {
  enum class Kind { Leak, Dangling, StaleOnDevice, StaleOnHost, Uninitialised, OutOfBounds, Unmapped };
  static constexpr std::array<std::string_view, 7> kindNames{
      "leak", "dangling", "stale-on-device", "stale-on-host", "uninitialised", "out-of-bounds", "unmapped"};

  // A place that has a part in it, such as "mapped", "written" or "read".
  struct Step {
    std::string role;
    Place place;
    std::string detail;
  };
  // From the variable's start; `end` is not included.
  struct Bytes {
    std::int64_t begin = 0, end = 0;

    Bytes hull(Bytes other) const { return {std::min(begin, other.begin), std::max(end, other.end)}; }
  };

  Kind kind = Kind::Leak;
  std::string variable, message, fix;
  Place place;
  std::vector<Step> steps;
  Bytes bytes;
  // Zero if it is not known. The first element is number `firstElement`.
  std::int64_t elementBytes = 0, firstElement = 0;
  std::int64_t count = 1;
  int device = 0;
  std::set<int> ranks;

  std::string_view kindName() const { return kindNames[std::to_underlying(kind)]; }
  static std::optional<Kind> kindNamed(std::string_view name) {
    const auto *found = std::ranges::find(kindNames, name);
    return found == kindNames.end() ? std::nullopt : std::optional(Kind(found - kindNames.begin()));
  }
  // The first and the last.
  std::pair<std::int64_t, std::int64_t> elements() const {
    const auto indexOf = [&](std::int64_t byte) { return (byte - (byte < 0 ? elementBytes - 1 : 0)) / elementBytes; };
    return {firstElement + indexOf(bytes.begin), firstElement + indexOf(bytes.end - 1)};
  }
};

} // namespace ferry::records
