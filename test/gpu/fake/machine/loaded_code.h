#pragma once

#include "machine/image.h"
#include "machine/memory.h"

namespace fake {

// A GPU image on one GPU. Its kernels and variables are those of the same names in the binary's CPU image,
// and each launch is checked against what the image's own device runtime would need.
class LoadedCode : public std::enable_shared_from_this<LoadedCode> {
public:
  LoadedCode(Image image, int gpu);
  LoadedCode(const LoadedCode &) = delete;
  ~LoadedCode();

  const Image &image() const { return image_; }
  // Null if there is none.
  const Region *variable(const std::string &name);
  // Work that is still queued then fails.
  void unload();

  // `fault` is called in place of the kernel when that is made to fail.
  Job launch(Launch launch, std::vector<std::uintptr_t> arguments, std::function<void()> fault);

private:
  template <class Value> Value read(const std::string &name, std::size_t offset = 0);
  void checkConstructorList(const std::string &kind);
  void checkReduction(const Launch &launch, std::uintptr_t environment);
  void *prepare(Launch &launch, const std::vector<std::uintptr_t> &arguments);

  Image image_;
  int gpu_;
  void *twin_ = nullptr;
  std::map<std::string, const Region *> variables_;
  bool constructed_, unloaded_ = false;
};

} // namespace fake
