#pragma once

#include "observe/events.h"
#include "support/buffer.h"

#include <ferry/plugin.h>

#include <array>

namespace ferry {

// The copies that one step of a construct has decided on, gathered so that a queue gets them in one call.
class TransferPlan {
public:
  using Direction = plugin::Direction;
  using Purpose = observe::Transferred::Purpose;

  // With `observed`, each copy is submitted on its own, between two events.
  void setObserved(bool observed) { observed_ = observed; }

  void add(Direction direction, plugin::Copy copy, Name name, Purpose purpose = Purpose::Data) {
    cost_ += copy.bytes + costOfCall;
    if (observed_) [[unlikely]]
      addSingle({direction, {copy, 1, 0, 0}, name, purpose});
    else
      (direction == Direction::ToDevice ? toDevice_ : toHost_).push_back(copy);
  }
  void add2D(Direction direction, const plugin::Copy2D &copy, Name name) {
    cost_ += copy.rows * (copy.firstRow.bytes + costOfCall);
    addSingle({direction, copy, name, Purpose::Data});
  }
  // They are written before the copies.
  void addZeros(DeviceRange range) {
    cost_ += range.size() + costOfCall;
    zeros_.push_back(range);
  }
  // See plugin::CopyBatch::slack.
  void addSlack(DeviceRange block) { slack_.push_back(block); }

  bool empty() const { return cost_ == 0; }
  // Whether a synchronous device does all of it in about a microsecond.
  bool brief() const { return cost_ <= briefCost; }

  // Leaves the plan empty, unless it throws.
  void submit(plugin::Queue &queue, const Construct &construct) {
    if (!zeros_.empty()) [[unlikely]]
      submitZeros(queue, construct);
    if (!toDevice_.empty()) queue.copy({Direction::ToDevice, toDevice_, slack_});
    if (!toHost_.empty()) queue.copy({Direction::ToHost, toHost_, {}});
    if (!singles_.empty()) [[unlikely]]
      submitSingles(queue, construct);
    clear();
  }

  void clear() noexcept {
    toDevice_.clear();
    toHost_.clear();
    slack_.clear();
    zeros_.clear();
    singles_.clear();
    cost_ = 0;
  }

private:
  static constexpr std::size_t costOfCall = 64, briefCost = 16 << 10;

  // A copy that gets a call of its own.
  struct Single {
    Direction direction;
    plugin::Copy2D copy;
    Name name;
    Purpose purpose;
  };

  [[gnu::noinline]] void submitZeros(plugin::Queue &queue, const Construct &construct);
  [[gnu::noinline]] void addSingle(const Single &single);
  [[gnu::noinline]] void submitSingles(plugin::Queue &queue, const Construct &construct) const;

  std::size_t cost_ = 0;
  bool observed_ = false;
  Buffer<plugin::Copy> toDevice_, toHost_;
  Buffer<DeviceRange> slack_, zeros_;
  Buffer<Single> singles_;
};

} // namespace ferry
