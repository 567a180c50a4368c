#include "check/regions.h"

#include <cstring>

namespace ferry::check {

void Region::needWitness() {
  if (witness) return;
  witness = std::make_unique_for_overwrite<std::uint8_t[]>(host.size());
  std::memset(witness.get(), fillByte, host.size());
}

const Part &Region::partAt(HostAddress address) const {
  const auto remoteness = [&](const Part &part) {
    const HostRange range = part.range;
    const std::size_t distance =
        address < range.begin ? range.begin - address : address - std::min(address, range.end + -1);
    return std::tuple(part.label->expression.empty(), distance, range.size());
  };
  return *std::ranges::min_element(parts, {}, remoteness);
}

Region &Regions::add(std::shared_ptr<Region> region) {
  Region &added = *region;
  added.self = std::move(region);
  devices_.resize(std::max<std::size_t>(devices_.size(), number(added.device) + 1));
  OfDevice &device = devices_[number(added.device)];
  if (added.mirrored()) device.byHost.add(added);
  if (added.use == Region::Use::Associated)
    device.associations.push_back(&added);
  else
    device.owners.add(added);
  return added;
}

void Regions::remove(Region &region) {
  OfDevice &device = devices_[number(region.device)];
  if (region.mirrored()) device.byHost.remove(region);
  if (region.use == Region::Use::Associated)
    std::erase(device.associations, &region);
  else
    device.owners.remove(region);
  const std::shared_ptr<Region> last = std::move(region.self);
}

Region *Regions::at(DeviceId id, DeviceAddress begin, Region::Use use) const {
  if (std::cmp_greater_equal(number(id), devices_.size()) || id == DeviceId::Host) return nullptr;
  const OfDevice &device = devices_[number(id)];
  if (use == Region::Use::Associated) {
    const auto found =
        std::ranges::find_if(device.associations, [&](auto &each) { return each->storage.contains(begin); });
    return found == device.associations.end() ? nullptr : *found;
  }
  return device.owners.at(begin);
}

Region *Regions::holding(DeviceId device, DeviceAddress address) const {
  Region *association = at(device, address, Region::Use::Associated);
  return association ? association : at(device, address, Region::Use::Entry);
}

Region *Regions::inspectedAt(HostAddress address, std::size_t margin) const {
  for (std::size_t index = 0; index < devices_.size(); ++index) {
    Region *region = holding(DeviceId(index), DeviceAddress(address.bits()));
    if (region && region->inspected) return region;
    const auto near = devices_[index].owners.from(DeviceAddress(address.bits() - margin));
    if (!near.empty() && near.front()->guarded() && inProcess(near.front()->storage.begin) <= address + margin)
      return near.front();
  }
  return nullptr;
}

Region *Regions::mirroring(DeviceId id, HostAddress address) const {
  if (std::cmp_greater_equal(number(id), devices_.size()) || id == DeviceId::Host) return nullptr;
  return devices_[number(id)].byHost.at(address);
}

llvm::SmallVector<Region *, 4> Regions::mirroring(HostRange range) const {
  llvm::SmallVector<Region *, 4> regions;
  for (const OfDevice &device : devices_)
    device.byHost.forEachIn(range, [&](Region &region) { regions.push_back(&region); });
  return regions;
}

std::vector<Region *> Regions::all() const {
  std::vector<Region *> regions;
  for (const OfDevice &device : devices_) regions.append_range(device.owners.from());
  return regions;
}

} // namespace ferry::check
