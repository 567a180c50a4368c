#pragma once

#include "records/finding.h"

namespace ferry::tool {

// Rules of the form KIND:FILE[:LINE]. Each method throws for one that cannot be read.
class Suppressions {
public:
  // `source` says where the rule stands.
  void add(std::string_view rule, const std::string &source);
  void addFile(const std::string &path);

  bool covers(const records::Finding &finding) const;

private:
  struct Rule {
    std::optional<records::Finding::Kind> kind;
    std::string file;
    unsigned line = 0;

    bool matches(const Place &place) const;
  };

  std::vector<Rule> rules_;
};

} // namespace ferry::tool
