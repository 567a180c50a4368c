#pragma once

#include <optional>
#include <string>

namespace ferry::records {

// This process's rank under an MPI launcher or srun.
std::optional<int> launcherRank();

// "out.TAG.json" for "out.json".
std::string withTag(const std::string &path, const std::string &tag);
// "out.rank3.json" for "out.json" on rank 3, and the path itself without a launcher.
std::string forThisRank(const std::string &path);

} // namespace ferry::records
