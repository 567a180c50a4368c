#include "device/transfer_plan.h"

namespace ferry {
namespace {

template <class Submit>
void betweenEvents(const Construct &construct, plugin::Direction direction, const plugin::Copy2D &copy, Name name,
                   TransferPlan::Purpose purpose, Submit submit) {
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
  if (direction == plugin::Direction::ToHost) {
    std::swap(event.fromDevice, event.toDevice);
    std::swap(event.from, event.to);
    std::swap(event.fromPitch, event.toPitch);
  }
  observe::emit(event);
  submit();
  event.phase = observe::Phase::End;
  observe::emit(event);
}

} // namespace

void TransferPlan::add2D(Direction direction, const plugin::Copy2D &copy, Name name) {
  strided_.push_back({direction, copy, name});
  cost_ += copy.rows * (copy.firstRow.bytes + costOfCall);
}

void TransferPlan::addSlack(Direction direction, DeviceRange block) {
  auto &slack = lanes_[static_cast<int>(direction)].slack;
  if (slack.empty() || slack.back() != block) slack.push_back(block);
}

void TransferPlan::submitObserved(plugin::Queue &queue, const Construct &construct) const {
  for (const Direction direction : {Direction::ToDevice, Direction::ToHost}) {
    const Lane &lane = lanes_[static_cast<int>(direction)];
    for (size_t index = 0; index < lane.copies.size(); ++index) {
      const plugin::Copy &copy = lane.copies[index];
      betweenEvents(construct, direction, {copy, 1, 0, 0}, lane.notes[index].name, lane.notes[index].purpose,
                    [&] { queue.copy({direction, {&copy, 1}, {}}); });
    }
  }
  for (const Strided &strided : strided_)
    betweenEvents(construct, strided.direction, strided.copy, strided.name, Purpose::Data,
                  [&] { queue.copy2D(strided.direction, strided.copy); });
}

} // namespace ferry
