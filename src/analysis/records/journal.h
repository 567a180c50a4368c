#pragma once

#include "records/finding.h"
#include "records/profile_row.h"

namespace ferry::records {

// What one process tells the tool: lines of the form [id, record], each written at once, so that a crash loses none.
// A later line with the same id replaces an earlier one. It keeps no descriptor, since programs close or reuse them.
class Journal {
public:
  static constexpr std::string_view suffix = ".journal", countersSuffix = ".counters";

  // Makes a new file in the folder, or throws.
  explicit Journal(const std::string &folder);

  void write(std::size_t id, const Finding &finding);
  void write(std::size_t id, const ProfileRow &row);

  // The file that holds the Counters of the rows, by id.
  static std::string countersOf(std::string_view journal) { return std::string(journal) + std::string(countersSuffix); }
  const std::string &path() const { return path_; }

private:
  void append(const std::string &line);

  std::string path_;
  bool warned_ = false;
};

// With its quotes.
std::string jsonString(std::string_view bytes);

} // namespace ferry::records
