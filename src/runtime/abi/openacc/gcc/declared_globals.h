#pragma once

#include "abi/openacc/gcc/declared_pointers.h"
#include "abi/openacc/gcc/hidden_updates.h"

#include <mutex>

namespace ferry::acc {

struct DeclaredVariable;

// One CPU device's copies of the globals that GCC's code has in `declare` directives, and the queue that reaches them.
//
// That code names such a variable by its host address on the device too. So that address is also its device
// address, and the two copies take turns there: the device's waits in a shadow, where transfers find it, and changes
// places with the host's for as long as a kernel runs.
class DeclaredGlobals final : public plugin::Queue {
public:
  explicit DeclaredGlobals(Device &device) : queue_(device.borrowQueue()) {}

  // All devices share the host's addresses, so one lock guards every method of every instance.
  static std::unique_lock<std::mutex> lock();

  // Does nothing if the table has the variable already.
  void enter(DataEnvironment &environment, const Construct &construct, const DeclaredVariable &variable,
             bool mayHideUpdates);
  // For each `update` directive, with the items that it does name.
  void applyHiddenUpdates(const MapList &named);
  // Whether a variable has one copy for both sides. Kernels cannot be put off then: the host may change it meanwhile.
  bool sharesAny() const { return sharesAny_; }
  DeclaredPointers &pointers() { return pointers_; }

  // Where the bytes of a device address are between kernels.
  DeviceAddress locate(DeviceAddress address) const;

  void copy(const plugin::CopyBatch &batch) override;
  void copy2D(plugin::Direction direction, const plugin::Copy2D &copy) override;
  bool copyFromDevice(DeviceAddress to, plugin::Device &source, DeviceAddress from, std::size_t bytes) override;
  void fill(DeviceRange range, std::byte value) override;
  void launch(const plugin::Launch &launch) override;
  void wait() override {}
  bool drained() override { return true; }
  void *nativeHandle() override { return nullptr; }

private:
  struct Variable {
    HostRange host;
    std::byte *shadow;
    // For a large variable, room for its pages while they change places.
    std::byte *spare;
    std::unique_ptr<HiddenUpdates> hiddenUpdates;

    void exchange() const;
  };

  const Variable *find(DeviceAddress address) const;
  void noteTransfer(DeviceAddress address, std::size_t bytes) const;

  plugin::Queue &queue_;
  std::vector<Variable> variables_; // by address
  DeclaredPointers pointers_;
  std::atomic<bool> sharesAny_ = false;
};

} // namespace ferry::acc
