#include "host/memory_file.h"

#include "support/fail.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>

namespace ferry::host {
namespace {

[[noreturn]] void failCall(const char *call) {
  fail(Error::Kind::Driver, "cannot load an image on the CPU device: {}: {}", call, std::strerror(errno));
}

ino_t inodeOf(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

// The loader takes a path that it has seen for the library that it has, so each gets a serial number, spelled in
// binary with "./" and "/". The path names the process, not "self", because debuggers open it too.
std::string uniquePathOf(int descriptor) {
  static constinit std::atomic<std::uint64_t> serials = 0;
  std::array<char, 32> process{};
  if (readlink("/proc/self", process.data(), process.size() - 1) < 0) failCall("/proc/self");
  std::string serial;
  for (std::uint64_t bits = serials++; bits != 0; bits >>= 1) serial += bits & 1 ? "./" : "/";
  return fmt::format("/proc/{}/fd/{}{}", process.data(), serial, descriptor);
}

int createFile() {
  const int descriptor = memfd_create("ferry-cpu-image", MFD_CLOEXEC);
  if (descriptor < 0) failCall("memfd_create");
  if (descriptor > STDERR_FILENO) return descriptor;
  // The program has closed one of its standard streams, and what it prints must not end up in the image.
  const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(descriptor);
  if (moved < 0) failCall("fcntl");
  return moved;
}

} // namespace

MemoryFile::MemoryFile() : descriptor_(createFile()), inode_(inodeOf(descriptor_)) {}

MemoryFile::MemoryFile(std::span<const std::byte> contents) : MemoryFile() {
  path_ = uniquePathOf(descriptor_);
  write(0, contents);
}

MemoryFile::~MemoryFile() {
  // A program that closes all descriptors may have given this number to a file of its own.
  if (inodeOf(descriptor_) == inode_) close(descriptor_);
}

void MemoryFile::write(std::size_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) failCall("pwrite");
    offset += written;
    bytes = bytes.subspan(written);
  }
}

} // namespace ferry::host
