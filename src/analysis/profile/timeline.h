#pragma once

#include <ferry/address.h>

#include <map>
#include <optional>
#include <span>
#include <string>

namespace ferry::profile {

using Nanoseconds = std::int64_t;

// A file in the Trace Event format that is whole JSON after every event: its end is written ahead, and events replace
// the blanks before that. Only that last stretch is in memory.
class Timeline {
public:
  // The part of an event that is the same each time.
  struct Heading {
    std::string text;

    Heading() = default;
    Heading(std::string_view category, std::string_view name, std::string_view place);
  };

  // With `keepOthers`, or while another process writes the file, this one's number is added to the name.
  // Throws if it cannot be written.
  Timeline(const std::string &path, bool keepOthers);

  void nameTrack(int track, std::string_view name);
  // Short constructs that follow each other on a track share one slice.
  void construct(const Heading &heading, int track, Nanoseconds begin, Nanoseconds end, DeviceId device);
  // A kernel or a transfer within a construct. A short one is left out.
  void step(const Heading &heading, int track, Nanoseconds begin, Nanoseconds end, DeviceId device,
            std::size_t bytes = 0);
  // What counts as short.
  Nanoseconds granularity() const { return granularity_.value_or(slices_ < slicesInFull ? 0 : laterGranularity); }
  void memory(DeviceId device, Nanoseconds time, std::size_t bytes);
  // Cuts off the blanks. Later events are dropped.
  void finish();

private:
  class Event;

  // With its share of the file's pages a slice takes a microsecond, which a long run of short constructs cannot afford
  // for each.
  static constexpr std::size_t slicesInFull = 4096;
  static constexpr Nanoseconds laterGranularity = 500'000;

  struct Gathering {
    Nanoseconds begin = 0, end = 0, busy = 0;
    std::int64_t count = 0;
  };
  struct Gauge {
    Nanoseconds shownAt = 0, time = 0;
    std::size_t shown = 0, bytes = 0;
  };

  void flush(int track, Gathering &gathering);
  void flush(DeviceId device, Gauge &gauge);

  void append(std::string_view text);
  void extend(std::size_t bytes);
  void close();

  std::string path_, process_, scratch_;
  std::size_t limit_, length_ = 0;
  std::optional<Nanoseconds> granularity_;
  std::size_t slices_ = 0;
  std::map<int, Gathering> gatherings_;
  std::map<DeviceId, Gauge> gauges_;
  std::span<char> window_, blanks_;
  bool finished_ = false;
};

} // namespace ferry::profile
