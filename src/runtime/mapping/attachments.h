#pragma once

#include <ferry/address.h>

#include <absl/container/btree_map.h>

namespace ferry {

// A pointer or descriptor whose device copy differs from the host's on purpose.
struct Attachment {
  // Null when a failure has left it in doubt.
  DeviceAddress value;
  std::uint32_t bytes = 0;
  // OpenACC's attachment counter.
  std::uint32_t count = 0;
};

// The attached pointers of one device, by their host addresses.
class Attachments {
public:
  // The two sentinels spare every walk its checks for the ends, and keep the tree's root allocated.
  Attachments() : tree_{{0, {}}, {~std::uintptr_t{0}, {}}}, cursor_(tree_.begin()) {}
  Attachments(const Attachments &) = delete;

  // The result is valid until the next change.
  Attachment *find(HostAddress pointer) {
    seek(pointer);
    return cursor_->first == pointer.bits() ? &cursor_->second : nullptr;
  }
  Attachment &findOrAdd(HostAddress pointer) {
    if (!find(pointer)) insertAtCursor(pointer);
    return cursor_->second;
  }
  [[gnu::noinline]] void erase(HostRange range) noexcept {
    seek(range.begin);
    cursor_ = tree_.erase(cursor_, tree_.lower_bound(range.end.bits()));
  }

  // Calls `visit` with each largest part of the range that holds no attached byte.
  template <class Visit> void forEachGap(HostRange range, Visit visit) {
    seek(range.begin);
    HostAddress from = std::max(range.begin, endOf(std::prev(cursor_)));
    for (; cursor_->first < range.end.bits(); ++cursor_) {
      if (from < HostAddress(cursor_->first)) visit(HostRange{from, HostAddress(cursor_->first)});
      from = std::max(from, endOf(cursor_));
    }
    if (from < range.end) visit(HostRange{from, range.end});
  }

  std::size_t size() const { return tree_.size() - 2; }

private:
  using Tree = absl::btree_map<std::uintptr_t, Attachment>;

  static HostAddress endOf(Tree::iterator position) { return HostAddress(position->first + position->second.bytes); }

  [[gnu::noinline]] void insertAtCursor(HostAddress pointer) { cursor_ = tree_.insert(cursor_, {pointer.bits(), {}}); }

  // Moves the cursor to the first pointer at or after the address. The elements of an array come in order,
  // so that is usually where it stands, or one further.
  void seek(HostAddress address) {
    if (cursor_->first < address.bits()) {
      if ((++cursor_)->first >= address.bits()) return;
    } else if (std::prev(cursor_)->first < address.bits()) {
      return;
    }
    cursor_ = tree_.lower_bound(address.bits());
  }

  Tree tree_;
  Tree::iterator cursor_;
};

} // namespace ferry
