// The blocks that malloc has handed out. Safe under threads, and from inside malloc.
#pragma once

#include <ferry/address.h>

#include <optional>

namespace ferry::check::heap {

struct Block {
  HostRange range;
  // Allocated by the program's host code, not by a kernel or a runtime.
  bool hostData = false;
  // The program was promised nothing about its contents.
  bool blank = false;
  // The checker wants to hear when it is freed.
  bool watched = false;
};

void add(const Block &block);
std::optional<Block> remove(HostAddress begin);
std::optional<Block> find(HostAddress inside);
// Also returns the block.
std::optional<Block> watch(HostAddress inside);

// True while the thread is in one of the above, whose own blocks are not recorded.
bool entered();
void prepareForForks();

} // namespace ferry::check::heap
