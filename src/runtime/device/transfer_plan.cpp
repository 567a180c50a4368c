#include "device/transfer_plan.h"

namespace ferry {

void TransferPlan::addSingle(const Single &single) { singles_.push_back(single); }

void TransferPlan::submitZeros(plugin::Queue &queue, const Construct &construct) {
  slack_.clear(); // the zeros may lie between the copies
  for (const DeviceRange range : zeros_) {
    queue.fill(range, std::byte{0});
    if (observed_) observe::emit(observe::Filled{construct, range});
  }
}

void TransferPlan::submitSingles(plugin::Queue &queue, const Construct &construct) const {
  for (const auto &[direction, copy, name, purpose] : singles_) {
    observe::Transferred event{.phase = observe::Phase::Begin,
                               .construct = construct,
                               .purpose = purpose,
                               .fromDevice = DeviceId::Host,
                               .toDevice = construct.device,
                               .from = copy.firstRow.host.bits(),
                               .to = copy.firstRow.device.bits(),
                               .bytes = copy.firstRow.bytes,
                               .name = name,
                               .rows = copy.rows,
                               .fromPitch = copy.hostPitch,
                               .toPitch = copy.devicePitch};
    if (direction == Direction::ToHost) {
      std::swap(event.fromDevice, event.toDevice);
      std::swap(event.from, event.to);
      std::swap(event.fromPitch, event.toPitch);
    }
    if (observed_) observe::emit(event);
    if (copy.rows == 1)
      queue.copy({direction, {&copy.firstRow, 1}, {}});
    else
      queue.copy2D(direction, copy);
    event.phase = observe::Phase::End;
    if (observed_) observe::emit(event);
  }
}

} // namespace ferry
