// What the two fake drivers share: one lock, the counts, failure on demand, and checked handles.
#pragma once

#include "control.h"

#include <functional>
#include <memory>
#include <mutex>

namespace fake {

const Settings &settings();
// The GPUs that a variable such as CUDA_VISIBLE_DEVICES leaves, in its order.
std::vector<int> visibleGpus(const char *variable);

std::mutex &machineLock();
// Lets other threads into the driver for a while.
struct Unlocked {
  Unlocked() { machineLock().unlock(); }
  Unlocked(const Unlocked &) = delete;
  ~Unlocked() { machineLock().lock(); }
};
void letOthersRun();

// Thrown where a caller breaks a documented rule. `status` is the vendor's error code, or zero for the general one.
struct Misuse {
  std::string rule;
  int status;
};
inline void require(bool holds, const char *rule, int status = 0) {
  if (!holds) throw Misuse{rule, status};
}
void reportMisuse(const char *call, const Misuse &misuse);

void trace(const std::string &event);
void countCall(const char *name);
void countResource(const char *kind, long change);
void recordLaunch(const Launch &launch);
bool stepFails(const char *step);

// Runs the body of a driver call.
template <class Result, class Body> Result enter(const char *call, Result refusal, Body body) {
  const std::lock_guard guard(machineLock());
  countCall(call);
  try {
    return body();
  } catch (const Misuse &misuse) {
    reportMisuse(call, misuse);
    return misuse.status ? static_cast<Result>(misuse.status) : refusal;
  }
}

// Queued work. It is called until it returns true, and only when somebody needs it done.
using Job = std::function<bool()>;

std::uint64_t newHandle();

// Objects behind handles that are never used twice.
template <class Object> class Handles {
public:
  Handles(const char *kind, int refusal) : kind_(kind), refusal_(refusal) {}

  std::uint64_t add(Object object) {
    countResource(kind_, 1);
    return objects_.emplace(newHandle(), std::move(object)).first->first;
  }
  Object &operator[](std::uint64_t handle) {
    const auto found = objects_.find(handle);
    if (found == objects_.end()) throw Misuse{std::string("there is no such ") + kind_, refusal_};
    return found->second;
  }
  void remove(std::uint64_t handle) {
    (*this)[handle];
    countResource(kind_, -1);
    // A destructor may let other threads in, so it runs when the table is whole again.
    const auto removed = objects_.extract(handle);
  }
  std::map<std::uint64_t, Object> &all() { return objects_; }

private:
  const char *kind_;
  int refusal_;
  std::map<std::uint64_t, Object> objects_;
};

} // namespace fake
