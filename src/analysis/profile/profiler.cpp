#include "profile/profiler.h"

#include "at_exit.h"
#include "records/rank.h"
#include "support/analysis.h"
#include "support/environment.h"

#include <fmt/core.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <mutex>

namespace ferry::profile {
namespace {

using observe::Phase;
using Use = observe::StorageChanged::Use;

// Above every thread's number.
constexpr int firstLaneTrack = 1 << 23;

constinit Profiler *theProfiler = nullptr;

} // namespace

// The lock, unless the profile has ended.
class Profiler::Guard {
public:
  explicit Guard(Profiler &profiler) {
    if (!profiler.stopped_.load(std::memory_order_relaxed)) lock_ = std::unique_lock(profiler.lock_);
  }
  explicit operator bool() const { return lock_.owns_lock(); }

private:
  std::unique_lock<SpinLock> lock_;
};

Profiler &Profiler::start() {
  const auto folder = environment::text(Analysis::profileVariable);
  // Under the tool, a script may run several programs one after the other.
  const std::string claim = fmt::format("{}/timeline{}", folder.value_or(""), records::launcherRank().value_or(0));
  const bool keepOthers = folder && mknod(claim.c_str(), S_IFREG | S_IRUSR, 0) != 0 && errno == EEXIST;
  theProfiler = new Profiler(folder, records::forThisRank(*environment::text(Analysis::timelineVariable)), keepOthers);
  // The child would write over its parent's events.
  pthread_atfork(nullptr, nullptr, [] { theProfiler->stopped_ = true; });
  runLastAtExit([] {
    const Guard guard(*theProfiler);
    if (!guard) return;
    theProfiler->waste_.programEnds();
    theProfiler->timeline_.finish();
  });
  return *theProfiler;
}

Profiler::Active *Profiler::find(const Construct &construct) {
  const auto found =
      std::find_if(active_.rbegin(), active_.rend(), [&](auto &each) { return each.construct == &construct; });
  return found == active_.rend() ? nullptr : &*found;
}

// Such bytes travel for the sake of what the pointer leads to. A clause that left them out would leave that out too.
bool Profiler::Active::goesWithPointer(HostRange bytes) {
  constexpr std::size_t largestDescriptor = 512;
  if (!list || list->links.empty() || bytes.size() > largestDescriptor) return false;
  if (pointers.empty()) {
    for (const PointerLink &link : list->links) pointers.push_back(link.pointer);
    std::ranges::sort(pointers);
  }
  const auto next = std::ranges::lower_bound(pointers, bytes.begin, {}, [](auto at) { return at + sizeof(void *); });
  return next != pointers.end() && *next <= bytes.end;
}

int Profiler::trackFor(const Construct &construct) {
  if (!construct.nowait && construct.queue == Construct::noQueue) {
    static constinit thread_local int track = 0;
    if (track == 0) timeline_.nameTrack(track = gettid(), gettid() == getpid() ? "main thread" : "thread");
    return track;
  }
  std::vector<Lane> &lanes = lanes_[{construct.device, construct.queue}];
  auto lane = std::ranges::find(lanes, false, &Lane::busy);
  if (lane == lanes.end()) {
    lane = lanes.insert(lane, {firstLaneTrack + laneCount_++, false});
    timeline_.nameTrack(lane->track,
                        construct.queue == Construct::noQueue
                            ? fmt::format("device {} nowait queue {}", number(construct.device), lanes.size())
                            : fmt::format("device {} queue {}", number(construct.device), construct.queue));
  }
  lane->busy = true;
  return lane->track;
}

void Profiler::on(const observe::DeviceStarted &event) {
  if (const Guard guard(*this); guard)
    devices_[event.device].isCpu = event.info.synchronous && event.info.reachesHostMemory;
}

void Profiler::on(const observe::LibraryUnloading &) {
  if (const Guard guard(*this); guard) rows_.forgetAddresses();
}

void Profiler::on(const observe::AddressGiven &event) {
  if (const Guard guard(*this); guard) waste_.escaped(event.device, event.host);
}

void Profiler::on(const observe::ConstructRan &event) {
  const Guard guard(*this);
  if (!guard) return;
  if (event.phase == Phase::Begin) return beginConstruct(event);
  if (Active *active = find(event.construct)) endConstruct(*active);
}

void Profiler::beginConstruct(const observe::ConstructRan &event) {
  Row &row = rows_.of(event.construct);
  ++row.counters->calls;
  const int track = trackFor(event.construct);
  active_.push_back({&event.construct, event.list, &row, track, now()});
}

void Profiler::endConstruct(Active &active) {
  const Nanoseconds end = now();
  const Construct &construct = *active.construct;
  Counters &counters = *active.row->counters;
  counters.nanoseconds += end - active.begin - active.ownTime;
  counters.peakDeviceBytes = std::max<std::int64_t>(counters.peakDeviceBytes, devices_[construct.device].bytesInUse);
  timeline_.construct(active.row->heading, active.track, active.begin, end, construct.device);
  showMemory(construct.device, end);

  for (const WasteFinder::Copy &receipt : active.receipts) waste_.received(receipt);
  if (active.list && construct.kind == Construct::Kind::Enter) waste_.listUsed(construct.device, *active.list, false);
  if (active.track >= firstLaneTrack)
    std::ranges::find(lanes_[{construct.device, construct.queue}], active.track, &Lane::track)->busy = false;
  std::swap(active, active_.back());
  active_.pop_back();
}

void Profiler::showMemory(DeviceId device, Nanoseconds time) {
  timeline_.memory(device, time, devices_[device].bytesInUse);
}

void Profiler::on(const observe::StorageChanged &event) {
  const Guard guard(*this);
  if (!guard || event.use == Use::Associated) return;
  const Construct &construct = event.construct;
  Active *active = find(construct);
  Row &row = active ? *active->row : rows_.of(construct);
  std::size_t &bytesInUse = devices_[construct.device].bytesInUse;
  const bool worthWatching = event.use != Use::Private && event.storage.size() >= WasteFinder::leastBytes;

  if (event.change == observe::StorageChanged::Change::Allocated) {
    bytesInUse += event.storage.size();
    if (active) active->grew = true;
    const HostRange host = HostRange::of(event.host, event.storage.size());
    if (worthWatching)
      waste_.allocated(event, rows_.of(row, construct, event.name, active ? 2 * active->allocations++ : 0, host,
                                       active ? active->list : nullptr));
  } else {
    // The peak may have lasted only within this construct.
    if (active && std::exchange(active->grew, false)) showMemory(construct.device, active->begin);
    row.counters->peakDeviceBytes = std::max<std::int64_t>(row.counters->peakDeviceBytes, bytesInUse);
    bytesInUse -= event.storage.size();
    if (worthWatching) waste_.freed(event);
  }
  if (active || event.use == Use::Image) return;
  ++row.counters->calls;
  row.counters->peakDeviceBytes = std::max<std::int64_t>(row.counters->peakDeviceBytes, bytesInUse);
  showMemory(construct.device, now());
}

void Profiler::on(const observe::Transferred &event) {
  const Guard guard(*this);
  Active *active = guard ? find(event.construct) : nullptr;
  if (!active) return;
  const std::size_t bytes = event.bytes * event.rows;
  const bool toDevice = event.toDevice != DeviceId::Host, fromDevice = event.fromDevice != DeviceId::Host;
  // A mapper may write a million pointers, and none is worth a slice.
  const bool shown = event.purpose != observe::Transferred::Purpose::Pointer && (toDevice || fromDevice);
  if (event.phase == Phase::Begin) {
    if (toDevice) active->row->counters->bytesToDevice += static_cast<std::int64_t>(bytes);
    if (fromDevice) active->row->counters->bytesFromDevice += static_cast<std::int64_t>(bytes);
    if (shown) beginTransfer(event, *active);
  } else if (shown && active->timesTransfer) {
    timeline_.step(toDevice ? active->transferring->toDevice : active->transferring->fromDevice, active->track,
                   active->stepBegin, now(), toDevice ? event.toDevice : event.fromDevice, bytes);
  }
}

void Profiler::beginTransfer(const observe::Transferred &event, Active &active) {
  const bool sends = event.fromDevice == DeviceId::Host, receives = event.toDevice == DeviceId::Host;
  const DeviceId device = sends ? event.toDevice : event.fromDevice;
  const HostRange host = HostRange::of(HostAddress(sends ? event.from : receives ? event.to : 0), event.bytes);
  const DeviceAddress storage(sends ? event.to : event.from);
  Item &item = rows_.of(*active.row, event.construct, event.name, 2 * active.transfers++ + 1, host, active.list);
  active.transferring = &item;
  // Reading the clock would take longer than a small copy that is not shown anyway.
  active.timesTransfer = std::cmp_greater_equal(event.bytes * event.rows, timeline_.granularity() / 16);
  if (active.timesTransfer) active.stepBegin = now();
  if (!sends && !receives) return waste_.escaped(device, storage);
  if (event.rows != 1 || event.bytes < WasteFinder::leastBytes || event.purpose != observe::Transferred::Purpose::Data)
    return;
  if (active.goesWithPointer(host)) return;

  // OpenACC's declared variables change places with the host's, and its queues on a GPU outlast their constructs.
  const bool isCpu = devices_[device].isCpu;
  if (host.begin.bits() == storage.bits() || (!isCpu && event.construct.queue != Construct::noQueue)) return;
  const WasteFinder::Copy copy = waste_.describe(item, device, host, storage, isCpu);
  if (sends)
    waste_.sending(copy);
  else
    active.receipts.push_back(copy);
  if (!active.timesTransfer) return;
  const Nanoseconds before = std::exchange(active.stepBegin, now());
  active.ownTime += active.stepBegin - before;
}

void Profiler::on(const observe::KernelRan &event) {
  const Guard guard(*this);
  Active *active = guard ? find(event.construct) : nullptr;
  if (!active) return;
  if (event.phase == Phase::End)
    return timeline_.step(active->row->kernelHeading, active->track, active->stepBegin, now(), event.construct.device);
  if (active->list) waste_.listUsed(event.construct.device, *active->list, true);
  active->stepBegin = now();
}

} // namespace ferry::profile
