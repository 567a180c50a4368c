// Where the images of all CPU devices lie in this process.
#pragma once

#include <ferry/address.h>

#include <optional>
#include <string>

namespace ferry::host {

struct LoadedImage {
  DeviceId device;
  DeviceRange extent; // code, constants and globals
  DeviceAddress loadBias;
  std::string path; // of its ELF file while it is loaded; empty when very many images are
};

// Takes a lock and searches a tree: keep the answer when asking often.
std::optional<LoadedImage> findLoadedImage(DeviceAddress address);

} // namespace ferry::host
