// A device for the engine's tests. When it is asynchronous, work runs only once somebody waits for it.
#pragma once

#include "abi/openmp/decoder.h"
#include "mapping/job.h"

#include <gtest/gtest.h>

#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <utility>

namespace ferry::test {

struct TestKernel : plugin::Kernel {
  using Body = std::function<void(std::span<const std::uintptr_t>)>;
  explicit TestKernel(Body body) : body(std::move(body)) {}
  Body body;
};

class TestDriver : public plugin::Device {
public:
  explicit TestDriver(bool synchronous) : info_{.memoryBytes = 1 << 30, .synchronous = synchronous} {}

  // The allocation or copy that comes after this many others fails, and so do all later ones.
  std::atomic<long> callsUntilFailure = -1;
  std::atomic<int> allocations = 0, batches = 0, waits = 0;

  size_t liveAllocations() {
    const std::lock_guard guard(lock_);
    return live_.size();
  }

  const plugin::DeviceInfo &info() const noexcept override { return info_; }

  DeviceAddress allocate(size_t bytes, plugin::MemoryKind) override {
    if (fails()) return {};
    ++allocations;
    auto memory = std::make_unique_for_overwrite<std::byte[]>(bytes);
    const DeviceAddress address(memory.get());
    const std::lock_guard guard(lock_);
    live_[address] = {bytes, std::move(memory)};
    return address;
  }

  void release(DeviceRange allocation, plugin::MemoryKind) noexcept override {
    const std::lock_guard guard(lock_);
    EXPECT_EQ(live_[allocation.begin].first, allocation.size());
    live_.erase(allocation.begin);
  }

  std::unique_ptr<plugin::Queue> createQueue() override { return std::make_unique<Queue>(*this); }

  DeviceAddress pin(HostRange range) override { return DeviceAddress(range.begin.bits()); }
  void unpin(HostRange) override {}
  int rank(plugin::Image) const override { return 0; }
  std::unique_ptr<plugin::Module> load(plugin::Image) override { return nullptr; }
  plugin::Geometry geometry(const plugin::Launch &) const override { return {}; }

private:
  class Queue : public plugin::Queue {
  public:
    explicit Queue(TestDriver &driver) : driver_(driver) {}

    void copy(const plugin::CopyBatch &batch) override {
      if (driver_.fails()) throw Error(Error::Kind::Driver, "injected");
      ++driver_.batches;
      for (const DeviceRange slack : batch.slack) fill(slack, std::byte{0xAB});
      for (const plugin::Copy copy : batch.copies)
        submit([=, this, way = batch.direction] { driver_.move(way, copy); });
    }
    void copy2D(plugin::Direction direction, const plugin::Copy2D &copy) override {
      std::vector<plugin::Copy> rows;
      rows.reserve(copy.rows);
      for (size_t row = 0; row < copy.rows; ++row)
        rows.push_back({copy.firstRow.host + row * copy.hostPitch, copy.firstRow.device + row * copy.devicePitch,
                        copy.firstRow.bytes});
      this->copy({direction, rows, {}});
    }
    bool copyFromDevice(DeviceAddress, plugin::Device &, DeviceAddress, size_t) override { return false; }
    void fill(DeviceRange range, std::byte value) override {
      submit([=, this] {
        if (driver_.owns(range)) std::memset(range.begin.pointer(), static_cast<int>(value), range.size());
      });
    }
    void launch(const plugin::Launch &launch) override {
      submit([kernel = static_cast<const TestKernel *>(launch.kernel),
              arguments = std::vector(launch.arguments.begin(), launch.arguments.end())] { kernel->body(arguments); });
    }
    void wait() override {
      ++driver_.waits;
      if (driver_.info_.synchronous) return;
      for (const auto &work : std::exchange(pending_, {})) work();
    }
    // One piece of work at each call.
    bool drained() override {
      if (pending_.empty()) return true;
      pending_.front()();
      pending_.erase(pending_.begin());
      return false;
    }
    void *nativeHandle() override { return this; }

  private:
    void submit(std::function<void()> work) {
      if (driver_.info_.synchronous)
        work();
      else
        pending_.push_back(std::move(work));
    }

    TestDriver &driver_;
    std::vector<std::function<void()>> pending_;
  };

  bool fails() {
    if (callsUntilFailure <= 0) return callsUntilFailure == 0;
    --callsUntilFailure;
    return false;
  }

  bool owns(DeviceRange range) {
    const std::lock_guard guard(lock_);
    const auto next = live_.upper_bound(range.begin);
    const bool inside =
        next != live_.begin() && DeviceRange::of(std::prev(next)->first, std::prev(next)->second.first).contains(range);
    EXPECT_TRUE(inside) << "a transfer touches device memory that is not allocated";
    return inside;
  }

  void move(plugin::Direction direction, plugin::Copy copy) {
    if (!owns(DeviceRange::of(copy.device, copy.bytes))) return;
    if (direction == plugin::Direction::ToDevice)
      std::memcpy(copy.device.pointer(), copy.host.pointer(), copy.bytes);
    else
      std::memcpy(copy.host.pointer(), copy.device.pointer(), copy.bytes);
  }

  plugin::DeviceInfo info_;
  std::mutex lock_;
  std::map<DeviceAddress, std::pair<size_t, std::unique_ptr<std::byte[]>>> live_;
};

// The arrays that a compiler would pass.
class CompilerArguments {
public:
  void add(const void *base, const void *begin, size_t bytes, openmp::MapTypes type, openmp::Mapper mapper = nullptr) {
    bases_.push_back(const_cast<void *>(base));
    begins_.push_back(const_cast<void *>(begin));
    sizes_.push_back(static_cast<std::int64_t>(bytes));
    types_.push_back(type.bits());
    mappers_.push_back(mapper);
  }
  // For the members of the argument that was added last.
  openmp::MapTypes memberOfLast() const { return openmp::MapTypes(std::uint64_t{bases_.size()} << 48); }

  openmp::Arguments view() {
    return {static_cast<std::uint32_t>(bases_.size()),
            bases_.data(),
            begins_.data(),
            sizes_.data(),
            types_.data(),
            nullptr,
            mappers_.data()};
  }

private:
  std::vector<void *> bases_, begins_;
  std::vector<std::int64_t> sizes_;
  std::vector<std::uint64_t> types_;
  std::vector<openmp::Mapper> mappers_;
};

enum class Pace { Synchronous, Waiting, Polling };

// A device with its table. By default it keeps no idle memory, so that a leak shows at the driver.
class Rig {
public:
  explicit Rig(Pace pace, size_t idleLimit = 0)
      : pace_(pace), device_(DeviceId(0), std::make_unique<TestDriver>(pace == Pace::Synchronous), idleLimit) {}

  TestDriver &driver() { return static_cast<TestDriver &>(device_.driver()); }
  DataEnvironment &table() { return table_; }

  JobHandle start(Construct::Kind kind, const TestKernel *kernel = nullptr) {
    JobHandle job = Job::create(table_, {.kind = kind, .device = device_.id()});
    job->launch().kernel = kernel;
    return job;
  }
  void finish(Job &job) const {
    if (pace_ != Pace::Polling) return job.run();
    for (Backoff backoff; !job.poll();) backoff.pause();
  }

  void run(Construct::Kind kind, std::initializer_list<MapItem> items, std::initializer_list<PointerLink> links = {}) {
    const JobHandle job = start(kind);
    job->list().items = items;
    job->list().links = links;
    finish(*job);
  }
  void run(Construct::Kind kind, CompilerArguments &arguments, const TestKernel *kernel = nullptr) {
    const JobHandle job = start(kind, kernel);
    openmp::Decoder(job->construct(), job->construct().kind, job->list()).decode(arguments.view());
    finish(*job);
  }

  // Null if it is not mapped.
  template <class Value> Value *onDevice(Value *host) {
    const HostAddress address(host);
    const std::optional<Entry> entry = table_.find({address, address});
    return entry ? static_cast<Value *>(entry->deviceAddressOf(address).pointer()) : nullptr;
  }

  void expectNothingLeft() {
    EXPECT_EQ(table_.entries().size(), 0U);
    EXPECT_EQ(table_.attachmentCount(), 0U);
    EXPECT_EQ(device_.pool().bytesInUse(), 0U);
    device_.pool().trim();
    EXPECT_EQ(driver().liveAllocations(), 0U);
  }

private:
  Pace pace_;
  Device device_;
  DataEnvironment table_{device_};
};

template <class Value> MapItem itemOf(Value &value, MapFlags flags = {}) {
  return {HostRange::of(HostAddress(&value), sizeof value), HostAddress(&value), {}, flags};
}

inline auto allPaces() { return testing::Values(Pace::Synchronous, Pace::Waiting, Pace::Polling); }

} // namespace ferry::test
