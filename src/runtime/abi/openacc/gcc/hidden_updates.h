#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace ferry::acc {

// Stands in, for one declared global, for the `update` clauses that GCC leaves out.
//
// The compiler drops a clause that names such a variable whole. The call remains, but tells neither the variable nor
// the direction. So every `update` directive may mean any of them, and gives both copies the value written last.
class HiddenUpdates {
public:
  // The device's copy still has the value with which both started.
  HiddenUpdates(std::span<std::byte> host, std::span<std::byte> device)
      : host_(host), device_(device), hostSeen_(device.begin(), device.end()), deviceSeen_(hostSeen_),
        deviceIsNewer_((host.size() + wordBytes - 1) / wordBytes) {}

  void afterTransfer(std::size_t offset, std::size_t bytes);
  void afterKernel();
  void atDirective();

private:
  static constexpr std::size_t wordBytes = 8;

  template <class Visit> void forEachWord(Visit visit);

  std::span<std::byte> host_, device_;
  std::vector<std::byte> hostSeen_, deviceSeen_;
  std::vector<bool> deviceIsNewer_; // by word
  // The program moves the variable in ways that can be seen: by sections, or with routines.
  bool isMovedOpenly_ = false;
};

} // namespace ferry::acc
