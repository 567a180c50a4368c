// The routines for which libomp would give a region the host's answers.
#include "host/openmp/imports.h"
#include "host/openmp/teams.h"
#include "support/fail.h"

#include <llvm/ADT/StringSwitch.h>

#include <array>
#include <utility>

namespace ferry::host {
namespace {

using Query = int (*)();

constinit std::atomic<int> deviceCount = 0;

// A function for each device number gives the right answer on any thread, with no state to pass on.
template <int Value> int answer() { return Value; }
constexpr auto answers = []<int... Value>(std::integer_sequence<int, Value...>) {
  return std::array{&answer<Value>...};
}(std::make_integer_sequence<int, 256>());

// Fortran's spelling of a routine without arguments is the same routine.
std::string_view withoutUnderscore(std::string_view name) {
  return name.substr(0, name.size() - (name.ends_with('_') ? 1 : 0));
}

Query findDeviceQuery(std::string_view name, DeviceId device) {
  if (std::cmp_greater_equal(number(device), answers.size()))
    fail(Error::Kind::Unavailable, "a CPU device's number must be below {}", answers.size());
  return llvm::StringSwitch<Query>(withoutUnderscore(name))
      .Case("omp_get_device_num", answers[number(device)])
      .Case("omp_is_initial_device", answers[0])
      .Cases({"omp_get_num_devices", "omp_get_initial_device"}, [] { return deviceCount.load(); })
      .Default(nullptr);
}

int activeLevel() { return libomp.getActiveLevel() - currentTeam->outerActiveLevels; }

int threadNumber() {
  currentTeam->keepThreads();
  return libomp.getThreadNum();
}

Query findTeamQuery(std::string_view name) {
  return llvm::StringSwitch<Query>(withoutUnderscore(name))
      .Case("omp_get_thread_num", threadNumber)
      .Case("omp_get_team_num", [] { return currentTeam->number; })
      .Case("omp_get_num_teams", [] { return currentTeam->count; })
      .Case("omp_get_thread_limit", [] { return std::min(currentTeam->threadLimit, libomp.getThreadLimit()); })
      .Case("omp_get_max_threads", [] { return std::min(currentTeam->threadLimit, libomp.getMaxThreads()); })
      .Case("omp_get_level", [] { return libomp.getLevel() - currentTeam->outerLevels; })
      .Case("omp_get_active_level", activeLevel)
      .Case("omp_in_parallel", [] { return activeLevel() > 0 ? 1 : 0; })
      .Default(nullptr);
}

template <auto Libomp::*Routine> int askAboutLevel(int level) {
  const int outer = currentTeam->outerLevels;
  return level < 0 || level > unlimited - outer ? -1 : (libomp.*Routine)(level + outer);
}

} // namespace

AnyFunction findRoutine(std::string_view name, DeviceId device) {
  if (const Query query = findDeviceQuery(name, device)) return anyFunction(query);
  if (name == "omp_get_ancestor_thread_num") return anyFunction(&askAboutLevel<&Libomp::getAncestorThreadNum>);
  if (name == "omp_get_team_size") return anyFunction(&askAboutLevel<&Libomp::getTeamSize>);
  return anyFunction(findTeamQuery(name));
}

bool dependsOnThreads(std::string_view import) {
  return import.starts_with("__kmpc_") || (import.starts_with("omp_") && !findDeviceQuery(import, DeviceId{0}));
}

bool revealsTeams(std::string_view import) {
  return withoutUnderscore(import) == "omp_get_team_num" || withoutUnderscore(import) == "omp_get_num_teams";
}

void setDeviceCount(int count) { deviceCount = count; }

} // namespace ferry::host
