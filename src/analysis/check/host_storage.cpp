#include "check/host_storage.h"

#include "check/heap.h"
#include "check/process.h"
#include "debuginfo/debug_info.h"
#include "support/host_binary.h"
#include "support/thread_stack.h"

#include <unistd.h>

#include <map>

namespace ferry::check {
namespace {

// By their ends. A thread that gets the stack of one that has ended gets its record too.
std::map<HostAddress, Stack> &stacks() {
  static auto *all = new std::map<HostAddress, Stack>;
  return *all;
}

} // namespace

Stack &Stack::ofThisThread() {
  if (known) return *known;
  const HostRange extent = threadStack();
  known = &stacks()[extent.end];
  known->extent = extent;
  known->isMain = gettid() == getpid();
  return *known;
}

Stack *Stack::containing(HostAddress address) {
  const auto found = stacks().upper_bound(address);
  return found != stacks().end() && found->second.extent.contains(address) ? &found->second : nullptr;
}

std::optional<HostObject> HostObject::at(HostAddress address) {
  if (const auto block = heap::find(address)) return HostObject{block->range, {}, true, block->hostData};
  if (auto object = debuginfo::staticObjectAt(address))
    return HostObject{object->range, std::move(object->name), false, object->programsOwn};
  return std::nullopt;
}

// The CPU device loads its images from memory, by the paths of their descriptors.
bool isImageCode(HostAddress code) {
  static constinit thread_local HostRange extent;
  static constinit thread_local bool isImage = false;
  static constinit thread_local std::uint64_t epoch = 0;
  if (!extent.contains(code) || epoch != kernelEpoch) {
    const auto binary = HostBinary::containing(code);
    extent = binary ? binary->extent : HostRange();
    isImage = binary && binary->path.starts_with("/proc/");
    epoch = kernelEpoch;
  }
  return isImage;
}

} // namespace ferry::check
