#pragma once

#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <initializer_list>
#include <new>
#include <type_traits>
#include <utility>

namespace ferry {

// A vector of plain values for the path of a construct. With std::vector or llvm::SmallVector, each append puts its
// value together on the stack and brings a reallocation into the caller's loop, which costs a third of a launch.
template <class Value> class Buffer {
  static_assert(std::is_trivially_copyable_v<Value> && std::is_trivially_destructible_v<Value>);

public:
  Buffer() = default;
  Buffer(const Buffer &other) { assign(other.begin(), other.end()); }
  Buffer &operator=(const Buffer &other) {
    if (this != &other) assign(other.begin(), other.end());
    return *this;
  }
  Buffer &operator=(std::initializer_list<Value> values) {
    assign(values.begin(), values.end());
    return *this;
  }
  ~Buffer() { std::free(begin_); }

  Value *begin() { return begin_; }
  Value *end() { return begin_ + size_; }
  const Value *begin() const { return begin_; }
  const Value *end() const { return begin_ + size_; }
  Value *data() { return begin_; }
  const Value *data() const { return begin_; }
  std::size_t size() const { return size_; }
  std::size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }

  Value &operator[](std::size_t index) { return const_cast<Value &>(std::as_const(*this)[index]); }
  const Value &operator[](std::size_t index) const {
    assert(index < size());
    return begin_[index];
  }
  Value &front() { return (*this)[0]; }
  Value &back() { return (*this)[size() - 1]; }

  [[gnu::always_inline]] Value &push_back(Value value) {
    makeRoom();
    return *new (begin_ + size_++) Value(value);
  }
  // After it, one `push_back` cannot fail.
  void makeRoom() {
    if (size_ == capacity_) [[unlikely]]
      grow(0);
  }
  void reserve(std::size_t count) {
    if (count > capacity()) grow(count);
  }

  void clear() noexcept { size_ = 0; }
  template <class Predicate> void eraseIf(Predicate predicate) {
    size_ = std::remove_if(begin(), end(), predicate) - begin_;
  }
  template <class Iterator> void assign(Iterator first, Iterator last) {
    reserve(last - first);
    size_ = std::copy(first, last, begin_) - begin_;
  }

private:
  [[gnu::noinline, gnu::cold]] void grow(std::size_t least) {
    const std::size_t count = std::max(least, 2 * size_ + 8);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a value may be a pointer
    auto *grown = static_cast<Value *>(std::realloc(static_cast<void *>(begin_), count * sizeof(Value)));
    if (!grown) throw std::bad_alloc();
    begin_ = grown;
    capacity_ = count;
  }

  Value *begin_ = nullptr;
  std::size_t size_ = 0, capacity_ = 0;
};

} // namespace ferry
