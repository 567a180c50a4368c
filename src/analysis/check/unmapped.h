#pragma once

#include "check/findings.h"
#include "check/kernels.h"

namespace ferry::check {

// Judges what kernels do outside device storage. Their own stacks, their images and what they allocate are theirs;
// only memory that is known to be the host's makes a finding.
class Unmapped {
public:
  Unmapped(const Kernels &kernels, const Regions &regions, Labels &labels, Findings &findings)
      : kernels_(kernels), regions_(regions), labels_(labels), findings_(findings) {}

  struct Verdict {
    bool isHosts;
    // Around the address; the verdict holds for all of it while no other kernel starts.
    HostRange extent;
  };
  Verdict judge(HostAddress address) const;
  void pinChanged(const observe::PinChanged &event);

  // `at` is a return address that stands for the access, or null if only the kernel is known.
  void report(HostRange access, bool isStore, HostAddress at, bool atIsLive);

private:
  struct Route {
    const Kernel *kernel;
    Part part;
    bool throughMember = false;
  };

  Verdict judgeByOwner(HostAddress address) const;
  Route routeTo(HostAddress address, HostAddress liveCode);

  const Kernels &kernels_;
  const Regions &regions_;
  Labels &labels_;
  Findings &findings_;
  std::vector<HostRange> pinned_;
  // Finding a route is slow, and a loop asks for the same one again and again.
  struct {
    HostAddress code;
    HostRange extent;
    std::uint64_t epoch = 0;
    Route route;
  } last_;
};

} // namespace ferry::check
