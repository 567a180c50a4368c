// Places and names, copied from the program once so that they outlive the library that they came from.
#pragma once

#include "debuginfo/debug_info.h"
#include "item_names.h"
#include "observe/construct.h"

#include <llvm/ADT/DenseMap.h>

#include <bit>
#include <deque>

namespace ferry::check {

// Costly checks are made on the first few occasions and then at doubling intervals.
class Occasions {
public:
  bool next() {
    ++count_;
    return count_ <= 4 || std::has_single_bit(count_);
  }

private:
  std::uint64_t count_ = 0;
};

// A construct in the source.
struct Where {
  Place place;
  HostAddress returnAddress;
  Construct::Language language;
  std::string routine;
  Occasions launches;
};

// A list item of one construct.
struct Label {
  const Where *where;
  // Empty where neither the compiler nor its debug information gives a name.
  std::string expression;
  unsigned declaredAt = 0;
  // The name comes from the caller's frame, not from the compiler.
  bool fromFrame = false;
  Occasions mappings;
  // Of all the sections that have been compared with their variable's size.
  std::size_t furthestByte = 0;

  std::string_view variable() const { return debuginfo::variableOf(expression); }
  const debuginfo::Shape &shape() const;
  void adopt(const std::optional<debuginfo::Variable> &variable);

  mutable std::optional<debuginfo::Shape> knownShape;
};

class Labels {
public:
  Where &of(const Construct &construct);
  // `index` tells the construct's nameless items apart. Such an item is looked for in the caller's frame.
  Label &of(const Where &where, Name name, std::size_t index, HostRange data, HostAddress base, const MapList *list);
  // For data that is not an item of the construct.
  Label &named(const Where &where, const std::string &expression);

  // The addresses of sites and names may be used again by another library.
  void forgetAddresses();

private:
  llvm::DenseMap<std::pair<std::uintptr_t, const void *>, Where *> whereIndex_;
  llvm::DenseMap<std::pair<const Where *, std::uintptr_t>, Label *> labelIndex_;
  std::deque<Where> wheres_;
  std::deque<Label> labels_;
};

// The variable that holds or points to the data, as the construct's caller sees it.
std::optional<debuginfo::Variable> variableAt(HostAddress returnAddress, HostRange data, HostAddress base);

} // namespace ferry::check
