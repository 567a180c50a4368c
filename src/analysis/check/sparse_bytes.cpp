#include "check/sparse_bytes.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <string_view>

namespace ferry::check {

// This may be inside malloc, so a failure cannot be thrown or formatted.
std::uint8_t &SparseBytes::addChunk(HostAddress address) const {
  constexpr std::size_t bytes = shadow::chunkBytes + shadow::mostInlineBytes;
  void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) {
    constexpr std::string_view message = "ferry: error: the checker is out of address space\n  raise 'ulimit -v'\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
    std::abort();
  }
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  auto *chunk = static_cast<std::uint8_t *>(memory);
  std::memset(chunk + shadow::chunkBytes, 0xff, shadow::mostInlineBytes);
  std::uint8_t *none = nullptr;
  // A chunk that loses the race costs only its addresses.
  slotOf(address).compare_exchange_strong(none, chunk);
  return *find(address);
}

[[gnu::target_clones("default", "avx2")]] static std::uint8_t mismatches(const std::uint8_t *bytes, std::size_t count,
                                                                         std::uint8_t quiet) {
  std::uint8_t found = 0;
  for (std::size_t index = 0; index < count; ++index) found |= bytes[index] ^ quiet;
  return found;
}

bool SparseBytes::all(std::span<const std::uint8_t> bytes, shadow::Test test) {
  constexpr std::size_t word = sizeof(std::uint64_t), longRun = 128;
  if (bytes.size() < word || bytes.size() > longRun)
    return (mismatches(bytes.data(), bytes.size(), test.quiet) & test.mask) == 0;
  std::uint64_t found = 0;
  for (std::size_t offset = 0; offset < bytes.size(); offset += word) {
    std::uint64_t states = 0;
    std::memcpy(&states, &bytes[std::min(offset, bytes.size() - word)], word);
    found |= states ^ shadow::repeated(test.quiet, word);
  }
  return (found & shadow::repeated(test.mask, word)) == 0;
}

bool SparseBytes::allPieces(HostRange range, shadow::Test test) const {
  return forEachPiece(range, [&](HostRange piece) {
    const std::uint8_t *bytes = find(piece.begin);
    return bytes ? all({bytes, piece.size()}, test) : test.quiet == 0;
  });
}

void SparseBytes::fillPieces(HostRange range, std::uint8_t value) const {
  forEachPiece(range, [&](HostRange piece) {
    // Reading a page that was never written takes no memory.
    if (value != 0 || !all(piece, {0xff, 0})) std::memset(&(*this)[piece.begin], value, piece.size());
    return true;
  });
}

void SparseBytes::copyPieces(HostRange range, const void *source) const {
  forEachPiece(range, [&](HostRange piece) {
    std::memcpy(&(*this)[piece.begin], (HostAddress(source) + (piece.begin - range.begin)).pointer(), piece.size());
    return true;
  });
}

} // namespace ferry::check
