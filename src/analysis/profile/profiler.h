#pragma once

#include "profile/per_device.h"
#include "profile/waste.h"
#include "support/spin_lock.h"

#include <chrono>
#include <map>

namespace ferry::profile {

// Turns the runtime's events into the timeline and the counters of the summary.
class Profiler final : public observe::Listener {
public:
  // Throws if it cannot write its files.
  static Profiler &start();

  void on(const observe::DeviceStarted &event) override;
  void on(const observe::LibraryUnloading &event) override;
  void on(const observe::ConstructRan &event) override;
  void on(const observe::AddressGiven &event) override;
  void on(const observe::StorageChanged &event) override;
  void on(const observe::Transferred &event) override;
  void on(const observe::KernelRan &event) override;

private:
  class Guard;

  struct DeviceState {
    // The host can read its memory, and its work is done when its events are.
    bool isCpu = false;
    std::size_t bytesInUse = 0;
  };
  // A construct between its two events.
  struct Active {
    const Construct *construct;
    const MapList *list;
    Row *row;
    int track;
    Nanoseconds begin, stepBegin = 0;
    // Spent on looking for waste, which is not the program's time.
    Nanoseconds ownTime = 0;
    std::size_t transfers = 0, allocations = 0;
    Item *transferring = nullptr;
    bool timesTransfer = false, grew = false;
    std::vector<WasteFinder::Copy> receipts;
    std::vector<HostAddress> pointers; // those that the list links, sorted; made when first needed

    bool goesWithPointer(HostRange bytes);
  };
  // Slices on a track must nest, so each construct that is in flight beside others gets a lane of its own.
  struct Lane {
    int track;
    bool busy;
  };

  Profiler(const std::optional<std::string> &folder, const std::string &timeline, bool keepOthers)
      : rows_(folder), timeline_(timeline, keepOthers) {}

  Nanoseconds now() const { return std::chrono::nanoseconds(std::chrono::steady_clock::now() - start_).count(); }
  Active *find(const Construct &construct);
  int trackFor(const Construct &construct);
  void beginConstruct(const observe::ConstructRan &event);
  void endConstruct(Active &active);
  void beginTransfer(const observe::Transferred &event, Active &active);
  void showMemory(DeviceId device, Nanoseconds time);

  SpinLock lock_;
  std::atomic<bool> stopped_ = false;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Rows rows_;
  Timeline timeline_;
  WasteFinder waste_{rows_};
  PerDevice<DeviceState> devices_;
  std::vector<Active> active_;
  // By device and queue.
  std::map<std::pair<DeviceId, int>, std::vector<Lane>> lanes_;
  int laneCount_ = 0;
};

} // namespace ferry::profile
