#pragma once

#include <ferry/address.h>

#include <algorithm>
#include <vector>

namespace ferry::profile {

// A state for each device that is asked about, and one for the host. Asking about a new device moves the others.
template <class State> class PerDevice {
public:
  State &operator[](DeviceId device) {
    const std::size_t index = std::max(number(device) + 1, 0);
    if (index >= states_.size()) states_.resize(index + 1);
    return states_[index];
  }
  const std::vector<State> &all() const { return states_; }

private:
  std::vector<State> states_;
};

} // namespace ferry::profile
