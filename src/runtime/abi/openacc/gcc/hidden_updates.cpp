#include "abi/openacc/gcc/hidden_updates.h"

#include <algorithm>
#include <cstring>

namespace ferry::acc {

template <class Visit> void HiddenUpdates::forEachWord(Visit visit) {
  for (size_t offset = 0; offset < host_.size(); offset += wordBytes)
    visit(offset, std::min(wordBytes, host_.size() - offset));
}

void HiddenUpdates::afterTransfer(size_t offset, size_t bytes) {
  isMovedOpenly_ = true;
  bytes = std::min(bytes, host_.size() - offset);
  std::memcpy(&hostSeen_[offset], &host_[offset], bytes);
  std::memcpy(&deviceSeen_[offset], &device_[offset], bytes);
}

// A host that writes the value that it already has leaves no trace, as when it resets a sum. So unless the program
// has shown that it moves the variable openly, the host gets a kernel's changes at once.
void HiddenUpdates::afterKernel() {
  if (std::memcmp(device_.data(), deviceSeen_.data(), device_.size()) == 0) return;
  forEachWord([&](size_t offset, size_t bytes) {
    if (std::memcmp(&device_[offset], &deviceSeen_[offset], bytes) == 0) return;
    if (!isMovedOpenly_) std::memcpy(&host_[offset], &device_[offset], bytes);
    deviceIsNewer_[offset / wordBytes] = isMovedOpenly_;
    std::memcpy(&hostSeen_[offset], &host_[offset], bytes);
    std::memcpy(&deviceSeen_[offset], &device_[offset], bytes);
  });
}

void HiddenUpdates::atDirective() {
  if (!isMovedOpenly_ && std::memcmp(host_.data(), hostSeen_.data(), host_.size()) == 0) return;
  forEachWord([&](size_t offset, size_t bytes) {
    if (std::memcmp(&host_[offset], &hostSeen_[offset], bytes) != 0)
      std::memcpy(&device_[offset], &host_[offset], bytes);
    else if (deviceIsNewer_[offset / wordBytes])
      std::memcpy(&host_[offset], &device_[offset], bytes);
  });
  std::ranges::copy(host_, hostSeen_.begin());
  std::ranges::copy(device_, deviceSeen_.begin());
  std::fill(deviceIsNewer_.begin(), deviceIsNewer_.end(), false);
}

} // namespace ferry::acc
