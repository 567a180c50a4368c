#pragma once

#include "check/regions.h"
#include "records/journal.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>

namespace ferry::check {

using records::Finding;
using Kind = Finding::Kind;

// One occurrence of a mistake.
struct Sighting {
  Kind kind;
  // The access or the construct. Sightings with the same kind, `at` and label are one finding.
  const void *at;
  DeviceId device;
  Part part;
  // In the addresses of the part.
  HostRange bytes;

  static Sighting in(const Region &region, Kind kind, const void *at, HostRange bytes) {
    return {kind, at, region.device, region.partAt(bytes.begin), bytes};
  }
};

// Puts a finding into words. In a text, {0} is the variable and {1} is the item as it would stand in a clause.
class Wording {
public:
  Wording(Finding &finding, const Sighting &sighting) : finding_(finding), sighting_(sighting) {}

  Wording &says(std::string_view message);
  Wording &fix(std::string_view inOpenMP, std::string_view inOpenACC);
  Wording &fix(std::string_view inBoth) { return fix(inBoth, inBoth); }
  // The step that the finding is filed under.
  Wording &at(const char *role, const Place &place, std::string detail = {});
  Wording &step(const char *role, const Place &place, std::string detail = {});
  // Where the region was mapped or allocated.
  Wording &origin(const Region &region);

private:
  std::string expand(std::string_view text) const;

  Finding &finding_;
  const Sighting &sighting_;
};

// Folds repeats, and keeps the journal close enough to the truth that a crash loses only some of a count.
class Findings {
public:
  explicit Findings(const std::string &folder) : journal_(folder) {}

  // `describe` is called for the first sighting only.
  void note(const Sighting &sighting, llvm::function_ref<void(Wording)> describe);
  void flush();

private:
  struct Known {
    std::size_t id;
    Finding finding;
    std::int64_t countWritten = 0;
  };

  void write(Known &known);

  records::Journal journal_;
  std::map<std::tuple<Kind, const void *, const Label *>, Known> known_;
};

// The wordings that several checks share.
void describeStaleOnDevice(Wording &wording, const Region &region);
void describeUninitialised(Wording &wording, const Region &region);
void describeOutOfBounds(Wording &wording, const Region &region, const char *verb);

} // namespace ferry::check
