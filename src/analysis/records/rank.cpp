#include "records/rank.h"

#include "support/environment.h"

#include <climits>

namespace ferry::records {

std::optional<int> launcherRank() {
  for (const char *variable : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "PALS_RANKID"})
    if (const auto rank = environment::integer(variable, 0, INT_MAX)) return static_cast<int>(*rank);
  // A batch script has a SLURM_PROCID too, but no step.
  const auto task = environment::integer("SLURM_PROCID", 0, INT_MAX);
  if (task && environment::text("SLURM_STEP_ID")) return static_cast<int>(*task);
  return std::nullopt;
}

std::string withTag(const std::string &path, const std::string &tag) {
  const std::size_t name = path.rfind('/') + 1, dot = path.rfind('.');
  return std::string(path).insert(dot == std::string::npos || dot <= name ? path.size() : dot, '.' + tag);
}

std::string forThisRank(const std::string &path) {
  const std::optional<int> rank = launcherRank();
  return rank && !path.starts_with("/dev/") ? withTag(path, "rank" + std::to_string(*rank)) : path;
}

} // namespace ferry::records
