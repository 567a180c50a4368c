#pragma once

#include "records/profile_row.h"
#include "tool/run.h"

namespace ferry::tool {

struct ProfileOptions {
  std::string timeline = "ferry-profile.json";
};

// Returns the exit status.
int runProfile(const ProfileOptions &options, const Command &command);

// One row for each line and construct, and for each variable's waste there; the costliest first.
std::vector<records::ProfileRow> fold(const std::vector<records::ProfileRow> &rows);
std::string describe(const std::vector<records::ProfileRow> &rows);

} // namespace ferry::tool
