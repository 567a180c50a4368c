#pragma once

#include "item_names.h"
#include "observe/construct.h"
#include "profile/timeline.h"
#include "records/journal.h"

#include <llvm/ADT/DenseMap.h>

#include <deque>
#include <optional>

namespace ferry::profile {

using records::Counters;
using Waste = records::ProfileRow::Waste;

// The constructs of one kind at one place.
struct Row {
  Place place;
  std::string construct;
  Construct::Language language;
  Counters *counters;
  Timeline::Heading heading, kernelHeading;
};

// One of a row's variables.
struct Item {
  const Row *row;
  std::string expression;
  Timeline::Heading toDevice, fromDevice;
  std::array<Counters *, records::ProfileRow::wasteNames.size()> waste{};
  // Its earlier allocations that have been freed and not yet made again.
  std::size_t freed = 0;
};

// The counters of the summary, which the tool reads from the records when the program has ended.
class Rows {
public:
  // Without a folder the counts go nowhere.
  explicit Rows(const std::optional<std::string> &folder);

  Row &of(const Construct &construct);
  // A nameless item is looked for in the caller's frame, and known again by its `ordinal` within the construct.
  Item &of(const Row &row, const Construct &construct, Name name, std::size_t ordinal, HostRange host,
           const MapList *list);
  void addWaste(Item &item, Waste waste, std::size_t bytes);

  // The addresses of sites and names may be used again by another library.
  void forgetAddresses();

private:
  Counters *add(records::ProfileRow row);

  std::optional<records::Journal> journal_;
  std::span<Counters> spare_;
  Counters nowhere_;
  std::size_t count_ = 0;
  llvm::DenseMap<std::tuple<std::uintptr_t, const void *, int>, Row *> rowIndex_;
  llvm::DenseMap<std::pair<const Row *, std::uintptr_t>, Item *> itemIndex_;
  std::deque<Row> rows_;
  std::deque<Item> items_;
};

} // namespace ferry::profile
