#include "platform/memory_routines.h"

#include "observe/events.h"
#include "support/copy_bytes.h"

#include <cstring>

namespace ferry {
namespace {

using plugin::Direction;

constexpr size_t stagingBytes = 4 << 20;

DeviceId idOf(Location location) { return location.device ? location.device->device.id() : DeviceId::Host; }

PendingWork startTransfer(Device &device, Direction direction, const plugin::Copy2D &copy) {
  PendingWork work(device);
  if (copy.rows == 1)
    work.queue().copy({direction, {&copy.firstRow, 1}, {}});
  else
    work.queue().copy2D(direction, copy);
  return work;
}

void copyThroughHost(Device &target, DeviceAddress to, Device &source, DeviceAddress from, size_t bytes) {
  const auto buffer = std::make_unique_for_overwrite<std::byte[]>(std::min(bytes, stagingBytes));
  const HostAddress staged(buffer.get());
  for (size_t done = 0; done < bytes; done += stagingBytes) {
    const size_t piece = std::min(bytes - done, stagingBytes);
    startTransfer(source, Direction::ToHost, {{staged, from + done, piece}, 1, 0, 0}).wait();
    startTransfer(target, Direction::ToDevice, {{staged, to + done, piece}, 1, 0, 0}).wait();
  }
}

[[gnu::noinline]] PendingWork startBetweenDevices(Location to, Location from, Rows rows) {
  PendingWork work(to.device->device);
  for (size_t row = 0; row < rows.count; ++row) {
    const DeviceAddress target(to.address + row * rows.toPitch), source(from.address + row * rows.fromPitch);
    if (&to.device->plugin != &from.device->plugin ||
        !work.queue().copyFromDevice(target, from.device->device.driver(), source, rows.bytes))
      copyThroughHost(to.device->device, target, from.device->device, source, rows.bytes);
  }
  return work;
}

PendingWork startUnobserved(Location to, Location from, Rows rows) {
  if (to.device && from.device) return startBetweenDevices(to, from, rows);
  if (to.device)
    return startTransfer(
        to.device->device, Direction::ToDevice,
        {{HostAddress(from.address), DeviceAddress(to.address), rows.bytes}, rows.count, rows.fromPitch, rows.toPitch});
  if (from.device)
    return startTransfer(
        from.device->device, Direction::ToHost,
        {{HostAddress(to.address), DeviceAddress(from.address), rows.bytes}, rows.count, rows.toPitch, rows.fromPitch});
  for (size_t row = 0; row < rows.count; ++row)
    copyBytes(HostAddress(to.address + row * rows.toPitch).pointer(),
              HostAddress(from.address + row * rows.fromPitch).pointer(), rows.bytes);
  return {};
}

} // namespace

PendingWork::~PendingWork() {
  try {
    wait();
  } catch (...) { // NOLINT(bugprone-empty-catch): only reached while another failure is on its way out
  }
}

void PendingWork::wait() {
  if (!queue_) return;
  try {
    if (!device_->synchronous()) queue_->wait();
  } catch (...) {
    handBack();
    throw;
  }
  handBack();
}

bool PendingWork::done() {
  if (queue_ && !queue_->drained()) return false;
  if (queue_) handBack();
  return true;
}

PendingWork startCopy(const Construct &construct, Location to, Location from, Rows rows) {
  if (rows.bytes == 0 || rows.count == 0) return {};
  if (!observe::listening()) return startUnobserved(to, from, rows);
  observe::Transferred event{.phase = observe::Phase::Begin,
                             .construct = construct,
                             .purpose = observe::Transferred::Purpose::Data,
                             .fromDevice = idOf(from),
                             .toDevice = idOf(to),
                             .from = from.address,
                             .to = to.address,
                             .bytes = rows.bytes,
                             .name = {},
                             .rows = rows.count,
                             .fromPitch = rows.fromPitch,
                             .toPitch = rows.toPitch};
  observe::emit(event);
  PendingWork work = startUnobserved(to, from, rows);
  event.phase = observe::Phase::End;
  observe::emit(event);
  return work;
}

PendingWork startFill(const Construct &construct, Location to, size_t bytes, std::byte value) {
  if (bytes == 0) return {};
  if (!to.device) {
    std::memset(HostAddress(to.address).pointer(), static_cast<int>(value), bytes);
    return {};
  }
  const auto range = DeviceRange::of(DeviceAddress(to.address), bytes);
  PendingWork work(to.device->device);
  work.queue().fill(range, value);
  if (observe::listening()) observe::emit(observe::Filled{construct, range});
  return work;
}

void copyMemory(const Construct &construct, Location to, Location from, Rows rows) {
  startCopy(construct, to, from, rows).wait();
}

void fillMemory(const Construct &construct, Location to, size_t bytes, std::byte value) {
  startFill(construct, to, bytes, value).wait();
}

} // namespace ferry
