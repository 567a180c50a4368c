#include "machine/machine.h"

#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <thread>
#include <utility>

namespace fake {
namespace {

struct Machine {
  Settings settings;
  std::string failingName, failedStep;
  long stepsUntilFailure = 0;
  bool trace = false, keepLaunches = false;
  std::map<std::string, long> calls, resources;
  std::vector<std::string> misuses;
  std::vector<Launch> launches;
};

Machine *fromEnvironment() {
  auto *machine = new Machine{.trace = std::getenv("FAKE_GPU_TRACE") != nullptr};
  if (const char *count = std::getenv("FAKE_GPU_COUNT")) machine->settings.gpus = std::stoi(count);
  if (const char *architecture = std::getenv("FAKE_GPU_ARCH")) machine->settings.architecture = architecture;
  if (const char *failure = std::getenv("FAKE_GPU_FAIL")) {
    const std::string text = failure;
    const size_t colon = text.find(':');
    if (colon != std::string::npos) machine->failingName = text.substr(0, colon);
    machine->stepsUntilFailure = std::stol(text.substr(colon + 1));
  }
  return machine;
}

// Never destroyed: programs call drivers from their own destructors.
Machine &machine() {
  static Machine *const instance = fromEnvironment();
  return *instance;
}

constinit std::mutex lock;

std::string withoutVersion(std::string_view name) { return std::string(name.substr(0, name.find("_v2"))); }

} // namespace

const Settings &settings() { return machine().settings; }

// As in both drivers, the list ends at the first entry that names no GPU.
std::vector<int> visibleGpus(const char *variable) {
  std::vector<int> gpus;
  if (const char *list = std::getenv(variable)) {
    std::istringstream entries(list);
    for (int gpu = 0; entries >> gpu && gpu >= 0 && gpu < settings().gpus; entries.ignore()) gpus.push_back(gpu);
  } else {
    for (int gpu = 0; gpu < settings().gpus; ++gpu) gpus.push_back(gpu);
  }
  return gpus;
}

std::mutex &machineLock() { return lock; }

void letOthersRun() {
  const Unlocked unlocked;
  std::this_thread::sleep_for(std::chrono::microseconds(50));
}

void reportMisuse(const char *call, const Misuse &misuse) {
  machine().misuses.push_back(call + (": " + misuse.rule));
  if (settings().tolerant) return;
  std::fprintf(stderr, "fake GPU: misuse in %s\n", machine().misuses.back().c_str());
  std::abort();
}

void trace(const std::string &event) {
  if (machine().trace) std::fprintf(stderr, "fake GPU: %s\n", event.c_str());
}

void countCall(const char *name) { ++machine().calls[withoutVersion(name)]; }

void countResource(const char *kind, long change) {
  machine().resources[kind] += change;
  if (machine().resources[kind] == 0) machine().resources.erase(kind);
}

void recordLaunch(const Launch &launch) {
  if (machine().keepLaunches) machine().launches.push_back(launch);
  if (machine().trace)
    std::fprintf(stderr, "fake GPU: device %u of %u runs %s: teams=%u threads=%u shared=%zu stack=%zu heap=%zu\n",
                 launch.deviceNumber, launch.deviceCount, launch.kernel.c_str(), launch.teams[0], launch.threads[0],
                 launch.dynamicSharedBytes, launch.stackBytes, launch.heapBytes);
}

bool stepFails(const char *step) {
  const std::string name = withoutVersion(step);
  Machine &state = machine();
  if (state.stepsUntilFailure == 0 || (!state.failingName.empty() && state.failingName != name)) return false;
  if (--state.stepsUntilFailure > 0) return false;
  state.failedStep = name;
  trace("failing " + name);
  return true;
}

std::uint64_t newHandle() {
  static std::uint64_t last = 0xfa4e00000000;
  return last += 16;
}

void reset(const Settings &settings) {
  const std::lock_guard guard(lock);
  machine() = {.settings = settings, .keepLaunches = true};
}

void failStep(long number, const std::string &name) {
  const std::lock_guard guard(lock);
  machine().stepsUntilFailure = number;
  machine().failingName = name;
  machine().failedStep.clear();
}

std::string failedStep() {
  const std::lock_guard guard(lock);
  return machine().failedStep;
}

std::map<std::string, long> takeCalls() {
  const std::lock_guard guard(lock);
  return std::exchange(machine().calls, {});
}

std::map<std::string, long> liveResources() {
  const std::lock_guard guard(lock);
  return machine().resources;
}

std::vector<std::string> takeMisuses() {
  const std::lock_guard guard(lock);
  return std::exchange(machine().misuses, {});
}

std::vector<Launch> takeLaunches() {
  const std::lock_guard guard(lock);
  return std::exchange(machine().launches, {});
}

} // namespace fake

void fakeGpuReportCalls(const char *label, long operations) {
  const auto calls = fake::takeCalls();
  if (!label) return;
  std::printf("%s:", label);
  for (const auto &[name, count] : calls)
    std::printf(" %s=%g", name.c_str(), static_cast<double>(count) / static_cast<double>(operations));
  std::printf("\n");
}
