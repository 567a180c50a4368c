#include "host/openmp/image_kernel.h"

#include <llvm/ADT/SmallVector.h>

namespace ferry::host {
namespace {

int asClause(std::uint32_t value) { return value > unlimited ? 0 : static_cast<int>(value); }

} // namespace

void ImageKernel::run(const plugin::Launch &launch) const {
  if (!image_.indirectFunctions.empty()) [[unlikely]]
    return runTranslated(launch);
  pass(launch, launch.arguments);
}

void ImageKernel::pass(const plugin::Launch &launch, Words arguments) const {
  launch.cpuTakesAddresses ? passAddresses(launch, arguments) : runWith(launch, arguments);
}

[[gnu::noinline]] void ImageKernel::passAddresses(const plugin::Launch &launch, Words arguments) const {
  llvm::SmallVector<const void *, 64> addresses;
  for (const std::uintptr_t &word : arguments) addresses.push_back(&word);
  const std::uintptr_t array = HostAddress(addresses.data()).bits();
  runWith(launch, {&array, 1});
}

void ImageKernel::runWith(const plugin::Launch &launch, Words arguments) const {
  if (!image_.callsOpenMp) return callWithWords(function_, arguments);
  const LoopLaunch loop{history_, launch.tripCount, image_.seesTeamCount};
  const Team team{.loop = launch.tripCount != 0 ? &loop : nullptr};
  if (environment_) return runOncePerTeam(launch, team, arguments);
  // Clang's kernels form their teams themselves.
  runTargetRegion(team, [&] { callWithWords(function_, arguments); });
}

// Code for the CPU calls through a pointer without looking it up, so it must be given the device's function.
[[gnu::noinline]] void ImageKernel::runTranslated(const plugin::Launch &launch) const {
  const auto &functions = image_.indirectFunctions;
  llvm::SmallVector<std::uintptr_t, 32> translated(launch.arguments.begin(), launch.arguments.end());
  for (std::uintptr_t &word : translated) {
    const auto found = std::ranges::lower_bound(functions, HostAddress(word), {}, &plugin::IndirectFunction::host);
    if (found != functions.end() && found->host == HostAddress(word)) word = found->device.bits();
  }
  pass(launch, translated);
}

[[gnu::noinline]] void ImageKernel::runOncePerTeam(const plugin::Launch &launch, const Team &team,
                                                   Words arguments) const {
  const TeamsClauses clauses{asClause(launch.teams[0]), asClause(launch.threads[0])};
  const auto kernel = [&] { callWithWords(function_, arguments); };
  // A region without a teams construct is launched as one team.
  if (clauses.count == 1) {
    const int limit = clauses.threadLimit > 0 ? clauses.threadLimit : unlimited;
    return runTargetRegion({.threadLimit = limit, .threadBudget = limit}, kernel);
  }
  runTargetRegion(team, [&] {
    const std::uint64_t cores = libomp.getMaxThreads();
    const std::uint64_t useful = launch.tripCount == 0 ? cores : std::min(cores, launch.tripCount);
    runTeams(clauses, environment_->isOneParallelRegion() ? 1 : static_cast<int>(useful), kernel);
  });
}

} // namespace ferry::host
