#pragma once

#include "mapping/job.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <variant>

namespace ferry::acc {

// What one asynchronous construct has submitted, written down so that it can be played to a real queue later.
class Work final : public plugin::Queue {
public:
  using Chooses = llvm::function_ref<bool(HostRange)>;

  // Keeps the device storage that the steps use.
  JobHandle job;

  void copy(const plugin::CopyBatch &batch) override;
  void copy2D(plugin::Direction direction, const plugin::Copy2D &copy) override;
  bool copyFromDevice(DeviceAddress to, plugin::Device &source, DeviceAddress from, std::size_t bytes) override;
  void fill(DeviceRange range, std::byte value) override;
  void launch(const plugin::Launch &launch) override;
  void wait() override {}
  bool drained() override { return true; }
  void *nativeHandle() override { return nullptr; }

  // The host memory that its transfers write.
  std::span<const HostRange> hostWrites() const { return hostWrites_; }
  // Reads now what the chosen transfers to the device would read when they are played.
  void capture(Chooses chooses);
  std::size_t capturedBytes() const { return captured_.size(); }

  // Plays the steps that have not been played, apart from the transfers to the host that `holdsBack` chooses.
  void play(plugin::Queue &queue, Chooses holdsBack = {});
  // Keeps its buffers for the next construct.
  void clear() noexcept;

private:
  struct Played {};
  struct Transfer {
    plugin::Direction direction;
    plugin::Copy2D copy;

    HostRange host() const {
      return HostRange::of(copy.firstRow.host, (copy.rows - 1) * copy.hostPitch + copy.firstRow.bytes);
    }
  };
  struct DeviceCopy {
    DeviceAddress to, from;
    plugin::Device *source;
    std::size_t bytes;
  };
  struct Fill {
    DeviceRange range;
    std::byte value;
  };
  using Step = std::variant<Played, Transfer, DeviceCopy, Fill, plugin::Launch>;

  void playStep(plugin::Queue &queue, const Step &step) const;

  std::vector<Step> steps_;
  std::vector<HostRange> hostWrites_;
  std::vector<std::uintptr_t> arguments_; // of its one kernel
  std::vector<std::byte> captured_;
};

} // namespace ferry::acc
