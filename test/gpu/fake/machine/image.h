// Reads real GPU images, sharing no code with the plugins.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace fake {

struct KernelFacts {
  std::size_t arguments = 0, staticSharedBytes = 0, maxThreads = 1024;
  // AMD only. The hidden arguments follow the others.
  std::size_t argumentBytes = 0, privateBytes = 0;
  bool hiddenArguments = false, dynamicStack = false;
};

struct Image {
  // Throws Misuse unless this is an ELF file for the machine.
  Image(const void *start, std::uint16_t machine);

  std::string bytes;
  // "sm_90" or "gfx90a", and what the code demands of the GPU, such as "xnack+".
  std::string processor;
  std::vector<std::string> features;
  std::map<std::string, KernelFacts> kernels;
  std::map<std::string, std::string> variables; // and their first contents
};

// The device images in a program or library.
std::vector<std::string> embeddedImages(const std::string &path, std::uint16_t machine);
// The CPU image that was compiled along with this one; empty if there is none.
std::string findTwin(const Image &image);

} // namespace fake
