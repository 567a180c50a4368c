#include "profile/mapped_file.h"

#include "support/fail.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <utility>

namespace ferry::profile {
namespace {

std::size_t pastPageStart(std::uintptr_t offset) { return offset % static_cast<std::size_t>(getpagesize()); }

} // namespace

// No descriptor is kept, since programs close or reuse them.
std::span<char> writeAndMap(const std::string &path, std::size_t offset, std::string_view contents) {
  const std::size_t lead = pastPageStart(offset);
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (file >= 0) errno = ENOSPC; // for a short write
  void *memory = MAP_FAILED;
  if (file >= 0 && std::cmp_equal(pwrite(file, contents.data(), contents.size(), offset), contents.size()))
    memory = mmap(nullptr, lead + contents.size(), PROT_READ | PROT_WRITE, MAP_SHARED, file, offset - lead);
  const int cause = errno;
  close(file);
  if (memory == MAP_FAILED) fail(Error::Kind::Unavailable, "cannot write {}: {}", path, std::strerror(cause));
  return {static_cast<char *>(memory) + lead, contents.size()};
}

void unmap(std::span<char> bytes) {
  const std::size_t lead = pastPageStart(reinterpret_cast<std::uintptr_t>(bytes.data()));
  if (!bytes.empty()) munmap(bytes.data() - lead, lead + bytes.size());
}

} // namespace ferry::profile
