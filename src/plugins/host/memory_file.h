#pragma once

#include <sys/types.h>

#include <span>
#include <string>

namespace ferry::host {

// A file that exists only in memory, which the dynamic loader can open by name.
class MemoryFile {
public:
  explicit MemoryFile(std::span<const std::byte> contents);
  MemoryFile(const MemoryFile &) = delete;
  ~MemoryFile();

  void write(std::size_t offset, std::span<const std::byte> bytes) const;

  // No two files have the same path, even if they have the same descriptor one after the other.
  const std::string &path() const { return path_; }

private:
  MemoryFile();

  int descriptor_;
  ino_t inode_;
  std::string path_;
};

} // namespace ferry::host
