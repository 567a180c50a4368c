#pragma once

#include <ferry/address.h>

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
  // `bytes` is left out if it is zero.
  void slice(const Heading &heading, int track, Nanoseconds begin, Nanoseconds end, DeviceId device,
             std::size_t bytes = 0);
  void memory(DeviceId device, Nanoseconds time, std::size_t bytes);
  // Cuts off the blanks. Later events are dropped.
  void finish();

private:
  class Event;

  void append(std::string_view text);
  void extend(std::size_t bytes);

  std::string path_, process_, scratch_;
  std::size_t limit_, length_ = 0;
  Nanoseconds shortest_;
  std::span<char> window_, blanks_;
  bool finished_ = false;
};

} // namespace ferry::profile
