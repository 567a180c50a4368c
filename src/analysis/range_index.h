#pragma once

#include "support/address_hash.h"

#include <absl/container/btree_map.h>

#include <array>

namespace ferry {

template <auto member> class RangeIndex;

// Finds objects by a range that each has as a member. The ranges are not empty and do not overlap.
template <class Object, class Memory, Range<Memory> Object::*member> class RangeIndex<member> {
public:
  void add(Object &object) { hintFor((object.*member).begin) = byEnd_[(object.*member).end.bits()] = &object; }
  void remove(const Object &object) {
    byEnd_.erase((object.*member).end.bits());
    hintFor((object.*member).begin) = nullptr;
  }

  Object *at(Address<Memory> address) const {
    Object *&hint = hintFor(address);
    if (hint && (hint->*member).contains(address)) return hint;
    const auto found = byEnd_.upper_bound(address.bits());
    if (found == byEnd_.end() || !(found->second->*member).contains(address)) return nullptr;
    if ((found->second->*member).begin == address) hint = found->second;
    return found->second;
  }
  const auto &byEnd() const { return byEnd_; }

private:
  static constexpr unsigned hintBits = 10;

  Object *&hintFor(Address<Memory> address) const { return hints_[hashOf(address, hintBits)]; }

  absl::btree_map<std::uintptr_t, Object *> byEnd_;
  // Most events name a range by its start.
  mutable std::array<Object *, 1 << hintBits> hints_{};
};

} // namespace ferry
