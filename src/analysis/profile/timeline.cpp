#include "profile/timeline.h"

#include "profile/mapped_file.h"
#include "records/journal.h"
#include "records/rank.h"
#include "support/environment.h"
#include "support/fail.h"
#include "support/report.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <cstring>
#include <filesystem>
#include <utility>

namespace ferry::profile {
namespace {

using records::jsonString;

constexpr std::string_view opening = R"({"traceEvents":[)", closing = "\n]}\n";
constexpr std::size_t windowBytes = 128 << 10, defaultLimit = std::size_t{1} << 30;

// Cuts the file down to one byte, unless another process is writing it. If it were emptied, ext4 would take it for a
// replaced file and force it to the disk. A mapping keeps the lock without a descriptor.
bool claim(const std::string &path) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
  if (file < 0) fail(Error::Kind::Unavailable, "cannot write the timeline {}: {}", path, std::strerror(errno));
  const bool taken = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  const bool usable =
      taken || (ftruncate(file, 1) == 0 && mmap(nullptr, 1, PROT_NONE, MAP_SHARED, file, 0) != MAP_FAILED);
  close(file);
  if (!usable) fail(Error::Kind::Unavailable, "cannot write the timeline {}: it must be an ordinary file", path);
  return !taken;
}

} // namespace

// Several times faster than a format string, which would be most of what profiling costs.
class Timeline::Event {
public:
  struct Microseconds {
    Nanoseconds time;
  };

  Event(Timeline &timeline, std::string_view start) : timeline_(timeline) {
    constexpr std::size_t longestRest = 256;
    if (timeline.scratch_.size() < start.size() + longestRest) timeline.scratch_.resize(start.size() + longestRest);
    end_ = timeline.scratch_.data();
    *this << start << timeline.process_;
  }

  Event &operator<<(std::string_view text) {
    end_ = std::copy(text.begin(), text.end(), end_);
    return *this;
  }
  Event &operator<<(std::int64_t number) {
    end_ = std::to_chars(end_, end_ + 20, number).ptr;
    return *this;
  }
  Event &operator<<(Microseconds value) {
    *this << value.time / 1000 << 1000 + value.time % 1000;
    end_[-4] = '.';
    return *this;
  }
  void operator<<(char last) {
    *end_++ = last;
    timeline_.append({timeline_.scratch_.data(), end_});
  }

private:
  Timeline &timeline_;
  char *end_;
};

Timeline::Heading::Heading(std::string_view category, std::string_view name, std::string_view place)
    : text(fmt::format(",\n{{\"ph\":\"X\",\"cat\":{},\"name\":{}", jsonString(category),
                       jsonString(place.empty() ? std::string(name) : fmt::format("{} {}", name, place)))) {}

Timeline::Timeline(const std::string &path, bool keepOthers)
    : path_(std::filesystem::absolute(path)), process_(fmt::format(",\"pid\":{}", getpid())),
      limit_(environment::bytes("FERRY_TIMELINE_LIMIT").value_or(defaultLimit)) {
  if (const auto microseconds = environment::integer("LIBOMPTARGET_PROFILE_GRANULARITY", 0, INT32_MAX))
    granularity_ = 1000 * *microseconds;
  if (keepOthers || !claim(path_)) claim(path_ = records::withTag(path_, fmt::format("pid{}", getpid())));
  extend(windowBytes);
  const auto rank = records::launcherRank();
  append(fmt::format("{}\n{{\"ph\":\"M\",\"name\":\"process_name\"{},\"args\":{{\"name\":{}}}}}", opening, process_,
                     jsonString(program_invocation_short_name + (rank ? fmt::format(", rank {}", *rank) : ""))));
}

void Timeline::nameTrack(int track, std::string_view name) {
  append(fmt::format(",\n{{\"ph\":\"M\",\"name\":\"thread_name\"{},\"tid\":{},\"args\":{{\"name\":{}}}}}", process_,
                     track, jsonString(name)));
}

void Timeline::construct(const Heading &heading, int track, Nanoseconds begin, Nanoseconds end, DeviceId device) {
  constexpr int longestGathering = 10;
  const Nanoseconds least = granularity();
  Gathering &gathering = gatherings_[track];
  const bool isShort = end - begin < least;
  if (gathering.count != 0 && (!isShort || end - gathering.begin > longestGathering * least)) flush(track, gathering);
  if (!isShort) return step(heading, track, begin, end, device);
  if (gathering.count++ == 0) gathering.begin = begin;
  gathering.end = end;
  gathering.busy += end - begin;
}

void Timeline::flush(int track, Gathering &gathering) {
  const auto [begin, end, busy, count] = std::exchange(gathering, {});
  if (count == 0 || finished_) return;
  Event(*this, ",\n"
               R"({"ph":"X","cat":"construct","name":"short constructs")")
      << R"(,"tid":)" << std::int64_t{track} << R"(,"ts":)" << Event::Microseconds{begin} << R"(,"dur":)"
      << Event::Microseconds{end - begin} << R"(,"args":{"count":)" << count << R"(,"busy":)"
      << Event::Microseconds{busy} << "}" << '}';
}

void Timeline::step(const Heading &heading, int track, Nanoseconds begin, Nanoseconds end, DeviceId device,
                    std::size_t bytes) {
  if (finished_ || end - begin < granularity()) return;
  ++slices_;
  Event event(*this, heading.text);
  event << R"(,"tid":)" << std::int64_t{track} << R"(,"ts":)" << Event::Microseconds{begin} << R"(,"dur":)"
        << Event::Microseconds{end - begin} << R"(,"args":{"device":)" << std::int64_t{number(device)};
  if (bytes != 0) event << R"(,"bytes":)" << static_cast<std::int64_t>(bytes);
  event << "}" << '}';
}

// A value that follows another closely is shown only if it lasts.
void Timeline::memory(DeviceId device, Nanoseconds time, std::size_t bytes) {
  Gauge &gauge = gauges_[device];
  if (bytes == gauge.bytes) return;
  if (time - gauge.time >= granularity()) flush(device, gauge);
  gauge.time = time;
  gauge.bytes = bytes;
  if (time - gauge.shownAt >= granularity()) flush(device, gauge);
}

void Timeline::flush(DeviceId device, Gauge &gauge) {
  if (finished_ || std::exchange(gauge.shown, gauge.bytes) == gauge.bytes) return;
  gauge.shownAt = gauge.time;
  ++slices_;
  Event(*this, ",\n{\"ph\":\"C\"") << R"(,"name":"device )" << std::int64_t{number(device)} << R"( memory","ts":)"
                                   << Event::Microseconds{gauge.time} << R"(,"args":{"bytes":)"
                                   << static_cast<std::int64_t>(gauge.bytes) << "}" << '}';
}

void Timeline::append(std::string_view text) {
  if (finished_) return;
  try {
    if (length_ != 0 && length_ + text.size() > limit_)
      fail(Error::Kind::Unavailable,
           "{} has reached {} bytes\nraise FERRY_TIMELINE_LIMIT, or leave out short events with "
           "LIBOMPTARGET_PROFILE_GRANULARITY",
           path_, length_);
    if (text.size() > blanks_.size()) extend(text.size() + windowBytes);
  } catch (const Error &error) {
    report(Severity::Warning, {}, fmt::format("the timeline ends here: {}", error.what()));
    return close();
  }
  std::memcpy(blanks_.data(), text.data(), text.size());
  blanks_ = blanks_.subspan(text.size());
  length_ += text.size();
}

void Timeline::extend(std::size_t bytes) {
  unmap(std::exchange(window_, writeAndMap(path_, length_, std::string(bytes, ' ').append(closing))));
  blanks_ = window_.first(bytes);
}

void Timeline::finish() {
  for (auto &[track, gathering] : gatherings_) flush(track, gathering);
  for (auto &[device, gauge] : gauges_) flush(device, gauge);
  close();
}

void Timeline::close() {
  if (std::exchange(finished_, true)) return;
  std::memcpy(blanks_.data(), closing.data(), closing.size());
  if (truncate(path_.c_str(), length_ + closing.size()) != 0)
    std::fill_n(blanks_.data() + closing.size(), blanks_.size(), ' ');
  unmap(window_);
}

} // namespace ferry::profile
