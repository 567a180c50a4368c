// The files of `ferry check` and `ferry profile`: the journals of a run, and the JSON that users get.
#pragma once

#include "records/finding.h"
#include "records/profile_row.h"

#include <filesystem>

namespace ferry::tool {

using records::Finding;
using records::ProfileRow;

std::vector<Finding> readFindings(const std::vector<std::filesystem::path> &journals);
std::vector<ProfileRow> readRows(const std::vector<std::filesystem::path> &journals);

// Throws unless the file can be written, so that a long run is not made in vain.
void probeOutput(const std::string &path);
void writeFindings(const std::string &path, const std::vector<Finding> &findings);
void writeRows(const std::string &path, const std::vector<ProfileRow> &rows);

// What files of either kind hold; a list is absent if no file was of its kind. Timelines are passed over.
struct Reports {
  std::optional<std::vector<Finding>> findings;
  std::optional<std::vector<ProfileRow>> rows;

  void read(const std::string &path);
};

// For a terminal: control characters in a name or a path are shown as escapes.
std::string printable(std::string_view text);
// "ranks 0-3, 7", or nothing.
std::string describeRanks(const std::set<int> &ranks);

} // namespace ferry::tool
