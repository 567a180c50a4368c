#pragma once

#include "support/address_hash.h"

#include <absl/container/btree_map.h>
#include <llvm/ADT/BitVector.h>

#include <array>
#include <ranges>

namespace ferry {

template <auto member> class RangeIndex;

// Finds objects by a range that each has as a member. The ranges are not empty and do not overlap.
//
// Most events name a range by its start, and many ranges last for one construct. So a new object is only put in a hash
// slot, and enters the tree when its slot is needed or when searches keep missing.
template <class Object, class Memory, Range<Memory> Object::*member> class RangeIndex<member> {
public:
  void add(Object &object) {
    const std::size_t slot = slotOf(object);
    if (unsorted_[slot]) sort(slot);
    slots_[slot] = &object;
    unsorted_.set(slot);
    if (unsortedCount_++ == 0) scansLeft_ = scansBeforeSorting;
  }

  void remove(const Object &object) {
    if (latest_ == &object) latest_ = nullptr;
    const std::size_t slot = slotOf(object);
    if (slots_[slot] == &object) slots_[slot] = nullptr;
    if (slots_[slot] || !unsorted_[slot]) return static_cast<void>(byEnd_.erase((object.*member).end.bits()));
    unsorted_.reset(slot);
    --unsortedCount_;
  }

  Object *at(Address<Memory> address) const {
    Object *found = guess(address);
    return found ? found : search(address);
  }

  // In the order of their addresses.
  template <class Visit> void forEachIn(Range<Memory> range, Visit visit) const {
    if (Object *only = guess(range.begin); only && !range.empty() && (only->*member).contains(range))
      return visit(*only);
    for (Object *each : from(range.begin)) {
      if (!(each->*member).overlaps(range)) return;
      visit(*each);
    }
  }

  // Those that end after the address, in order.
  auto from(Address<Memory> address = {}) const {
    sortAll();
    return std::ranges::subrange(byEnd_.upper_bound(address.bits()), byEnd_.end()) | std::views::values;
  }

private:
  static constexpr unsigned slotBits = 11;
  // Sorting an object and taking it out again costs about as much as this many looks at it.
  static constexpr int scansBeforeSorting = 16;

  static std::size_t slotOf(const Object &object) { return hashOf((object.*member).begin, slotBits); }
  static bool holds(const Object *object, Address<Memory> address) {
    return object && (object->*member).contains(address);
  }

  Object *guess(Address<Memory> address) const {
    Object *hashed = slots_[hashOf(address, slotBits)];
    return holds(hashed, address) ? hashed : holds(latest_, address) ? latest_ : nullptr;
  }

  Object *search(Address<Memory> address) const {
    const auto next = byEnd_.upper_bound(address.bits());
    Object *found = next != byEnd_.end() && holds(next->second, address) ? next->second : scan(address);
    if (!found) return nullptr;
    if ((found->*member).begin != address)
      latest_ = found;
    else if (!unsorted_[slotOf(*found)])
      slots_[slotOf(*found)] = found;
    return found;
  }

  Object *scan(Address<Memory> address) const {
    if (unsortedCount_ == 0) return nullptr;
    Object *found = nullptr;
    for (const std::size_t slot : unsorted_.set_bits())
      if (holds(slots_[slot], address)) found = slots_[slot];
    if (--scansLeft_ == 0) sortAll();
    return found;
  }

  void sort(std::size_t slot) const {
    byEnd_[(slots_[slot]->*member).end.bits()] = slots_[slot];
    unsorted_.reset(slot);
    --unsortedCount_;
  }
  void sortAll() const {
    if (unsortedCount_ != 0)
      for (const std::size_t slot : unsorted_.set_bits()) sort(slot);
  }

  mutable absl::btree_map<std::uintptr_t, Object *> byEnd_;
  mutable std::array<Object *, 1 << slotBits> slots_{};
  // The slots whose objects are not in the tree.
  mutable llvm::BitVector unsorted_{1 << slotBits};
  mutable std::size_t unsortedCount_ = 0;
  mutable int scansLeft_ = 0;
  // The last that was found by an address inside it.
  mutable Object *latest_ = nullptr;
};

} // namespace ferry
