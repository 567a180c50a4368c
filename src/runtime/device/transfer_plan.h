#pragma once

#include "observe/events.h"

#include <ferry/plugin.h>

#include <array>
#include <vector>

namespace ferry {

// The copies that one step of a construct has decided on, gathered so that a queue gets them in one call.
class TransferPlan {
public:
  using Direction = plugin::Direction;
  using Purpose = observe::Transferred::Purpose;

  // With `observed`, each copy is submitted on its own, between two events.
  void reset(bool observed) {
    observed_ = observed;
    clear();
  }

  void add(Direction direction, plugin::Copy copy, Name name, Purpose purpose = Purpose::Data) {
    Lane &lane = lanes_[static_cast<int>(direction)];
    lane.copies.push_back(copy);
    cost_ += copy.bytes + costOfCall;
    if (observed_) [[unlikely]]
      lane.notes.push_back({name, purpose});
  }
  void add2D(Direction direction, const plugin::Copy2D &copy, Name name);
  // See plugin::CopyBatch::slack.
  void addSlack(Direction direction, DeviceRange block);

  bool empty() const { return cost_ == 0; }
  // Whether a synchronous device does all of it in about a microsecond.
  bool brief() const { return cost_ <= briefCost; }

  // Leaves the plan empty.
  void submit(plugin::Queue &queue, const Construct &construct) {
    if (observed_) [[unlikely]] {
      submitObserved(queue, construct);
    } else {
      for (const Direction direction : {Direction::ToDevice, Direction::ToHost}) {
        const Lane &lane = lanes_[static_cast<int>(direction)];
        if (!lane.copies.empty()) queue.copy({direction, lane.copies, lane.slack});
      }
      for (const Strided &strided : strided_) queue.copy2D(strided.direction, strided.copy);
    }
    clear();
  }

private:
  static constexpr std::size_t costOfCall = 64, briefCost = 16 << 10;

  struct Note {
    Name name;
    Purpose purpose;
  };
  struct Lane {
    std::vector<plugin::Copy> copies;
    std::vector<DeviceRange> slack;
    std::vector<Note> notes;
  };
  struct Strided {
    Direction direction;
    plugin::Copy2D copy;
    Name name;
  };

  void clear() {
    for (Lane &lane : lanes_) {
      lane.copies.clear();
      lane.slack.clear();
      lane.notes.clear();
    }
    strided_.clear();
    cost_ = 0;
  }
  void submitObserved(plugin::Queue &queue, const Construct &construct) const;

  std::array<Lane, 2> lanes_;
  std::vector<Strided> strided_;
  std::size_t cost_ = 0;
  bool observed_ = false;
};

} // namespace ferry
