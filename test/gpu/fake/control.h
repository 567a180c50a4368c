// How tests steer and watch the fake drivers. A program that is not linked with them uses these variables:
//   FAKE_GPU_COUNT   the number of GPUs
//   FAKE_GPU_ARCH    their architecture, such as sm_80 or gfx90a:xnack+
//   FAKE_GPU_FAIL    N fails the Nth step, and NAME:N the Nth of that name
//   FAKE_GPU_TRACE   prints each image, launch and failure
// A step is a driver call that can fail, or the running of a "kernel" or a "copy".
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace fake {

struct Settings {
  int gpus = 2;
  std::size_t memoryBytes = std::size_t{4} << 30;
  std::string architecture; // empty for sm_90 and gfx90a
  bool peerAccess = true, copyEngines = true;
  // A kernel that fails runs into a trap, not into a bad address.
  bool traps = false;
  // Where to look for an image's CPU twin, besides the loaded binaries.
  std::string binary;
  // Misuse is counted and answered with an error. Otherwise it ends the process.
  bool tolerant = false;
};

struct Launch {
  std::string kernel;
  std::array<std::uint32_t, 3> teams{}, threads{};
  std::size_t dynamicSharedBytes = 0, stackBytes = 0, heapBytes = 0;
  // What the kernel's device runtime reads.
  std::uint32_t deviceCount = 0, deviceNumber = 0;
  std::vector<std::uint64_t> indirectFunctions;
};

// Forgets all counts. The drivers read the settings when they start.
void reset(const Settings &settings);
// Counts from now.
void failStep(long number, const std::string &name = "");
// The step that was made to fail, once it has.
std::string failedStep();

// The calls by name since the last time.
std::map<std::string, long> takeCalls();
// The resources that have been created and not destroyed, by kind.
std::map<std::string, long> liveResources();
std::vector<std::string> takeMisuses();
// In the order in which they ran.
std::vector<Launch> takeLaunches();

} // namespace fake

// Prints the calls since the last time, for each of `operations`, if there is a label.
extern "C" void fakeGpuReportCalls(const char *label, long operations);
