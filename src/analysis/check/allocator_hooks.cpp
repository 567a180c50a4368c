// When this library is preloaded or linked, the program's calls of malloc and free pass through here. They are only
// handed on unless the program runs under `ferry check`.
#include "check/checker.h"
#include "check/heap.h"
#include "support/analysis.h"
#include "support/host_binary.h"

#include <dlfcn.h>
#include <malloc.h>
#include <sys/mman.h>

#include <cstring>

namespace ferry::check {
namespace {

constinit std::atomic<bool> recording = false;
constinit std::array<HostRange, 2> runtimes{};

// Zeroing a small block is quick, and calloc knows when a large one is zero already.
constexpr std::size_t largestZeroedByHand = 1024;

// The definition that this library's stands in front of.
template <class Signature> class Next {
public:
  constexpr explicit Next(const char *name) : name_(name) {}

  auto operator()(auto... arguments) {
    if (!function_.load(std::memory_order_relaxed)) [[unlikely]]
      function_ = reinterpret_cast<Signature *>(dlsym(RTLD_NEXT, name_));
    return function_.load(std::memory_order_relaxed)(arguments...);
  }

private:
  const char *name_;
  std::atomic<Signature *> function_ = nullptr;
};

constinit Next<void *(std::size_t)> nextMalloc("malloc");
constinit Next<void *(std::size_t, std::size_t)> nextCalloc("calloc"), nextAlignedAlloc("aligned_alloc"),
    nextMemalign("memalign");
constinit Next<int(void **, std::size_t, std::size_t)> nextPosixMemalign("posix_memalign");
constinit Next<void *(void *, std::size_t)> nextRealloc("realloc");
constinit Next<void(void *)> nextFree("free");
constinit Next<int(void *, std::size_t)> nextMunmap("munmap");

bool recordsNow() { return recording.load(std::memory_order_relaxed) && !heap::entered() && !thisThread.inChecker; }

bool isHostCaller(const void *caller) {
  return std::atomic_ref(__ferry_running_kernels).load(std::memory_order_relaxed) == 0 && !thisThread.loadingImage &&
         std::ranges::none_of(runtimes, [&](HostRange runtime) { return runtime.contains(HostAddress(caller)); });
}

void *record(void *memory, std::size_t bytes, const void *caller, bool blank = false) {
  if (memory && recordsNow()) heap::add({HostRange::of(HostAddress(memory), bytes), isHostCaller(caller), blank});
  return memory;
}

void announceEnd(HostRange range, const void *caller) {
  if (const Checker::Access checker; checker) checker->storageFreed(range, HostAddress(caller));
}

// Even from inside the checker, which may free what the runtime has allocated.
std::optional<heap::Block> forget(void *memory) {
  return memory && recording && !heap::entered() ? heap::remove(HostAddress(memory)) : std::nullopt;
}

[[gnu::constructor]] void startRecording() {
  if (!std::getenv(Analysis::checkVariable)) return;
  findRuntimes();
  heap::prepareForForks();
  recording = true;
}

} // namespace

void findRuntimes() {
  const std::array symbols{"__tgt_register_lib", "__kmpc_fork_call"};
  for (std::size_t index = 0; index < runtimes.size(); ++index)
    if (const auto binary = HostBinary::containing(HostAddress(dlsym(RTLD_DEFAULT, symbols.at(index)))))
      runtimes.at(index) = binary->extent;
  dlerror();
}

} // namespace ferry::check

using namespace ferry;
using namespace ferry::check;

#pragma GCC visibility push(default)
extern "C" {

// A block starts as zeros, so that a transfer that overwrites nothing of the program's can be told from one that does.
void *malloc(std::size_t bytes) noexcept {
  const void *caller = __builtin_return_address(0);
  if (!recordsNow() || !isHostCaller(caller)) return record(nextMalloc(bytes), bytes, caller);
  if (bytes > largestZeroedByHand) return record(nextCalloc(1, bytes), bytes, caller, true);
  void *memory = nextMalloc(bytes);
  return record(memory ? std::memset(memory, 0, bytes) : nullptr, bytes, caller, true);
}

void *calloc(std::size_t count, std::size_t bytes) noexcept {
  return record(nextCalloc(count, bytes), count * bytes, __builtin_return_address(0));
}

void *aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept {
  return record(nextAlignedAlloc(alignment, bytes), bytes, __builtin_return_address(0), true);
}

void *memalign(std::size_t alignment, std::size_t bytes) noexcept {
  return record(nextMemalign(alignment, bytes), bytes, __builtin_return_address(0), true);
}

int posix_memalign(void **memory, std::size_t alignment, std::size_t bytes) noexcept {
  const int error = nextPosixMemalign(memory, alignment, bytes);
  if (error == 0) record(*memory, bytes, __builtin_return_address(0), true);
  return error;
}

void free(void *memory) noexcept {
  if (const auto block = forget(memory); block && block->watched)
    announceEnd(block->range, __builtin_return_address(0));
  nextFree(memory);
}

// The old object ends even if the new one has its address, which it might not have had.
void *realloc(void *old, std::size_t bytes) noexcept {
  const auto block = forget(old);
  if (block && block->watched) announceEnd(block->range, __builtin_return_address(0));
  void *memory = nextRealloc(old, bytes);
  if (!memory && bytes != 0 && block) heap::add(*block);
  return record(memory, bytes, __builtin_return_address(0));
}

int munmap(void *memory, std::size_t bytes) noexcept {
  if (recordsNow()) announceEnd(HostRange::of(HostAddress(memory), bytes), __builtin_return_address(0));
  return nextMunmap(memory, bytes);
}
}
#pragma GCC visibility pop
