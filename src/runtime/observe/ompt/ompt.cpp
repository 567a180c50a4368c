// Turns Ferry's events into a tool's.
#include "observe/ompt/ompt.h"

#include "mapping/data_environment.h"
#include "observe/events.h"
#include "observe/ompt/tool.h"
#include "support/spin_lock.h"

#include <map>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

namespace ferry::observe::ompt {
namespace {

ompt_scope_endpoint_t endpointOf(Phase phase) { return phase == Phase::Begin ? ompt_scope_begin : ompt_scope_end; }

std::optional<ompt_target_t> kindOf(const Construct &construct) {
  switch (construct.kind) {
  case Construct::Kind::Enter: return ompt_target_enter_data;
  case Construct::Kind::Exit: return ompt_target_exit_data;
  case Construct::Kind::Update: return ompt_target_update;
  case Construct::Kind::Region: return ompt_target;
  case Construct::Kind::Routine: break;
  }
  return std::nullopt;
}

class ToolListener final : public Listener {
public:
  ToolListener(Tool &tool, int (*hostNumber)()) : tool_(tool), hostNumber_(hostNumber) {}

  void finalizeDevices() {
    std::vector<DeviceId> initialized;
    {
      const std::lock_guard guard(lock_);
      for (auto &[id, device] : devices_)
        if (std::exchange(device.initialized, false)) initialized.push_back(id);
    }
    for (const DeviceId id : initialized) tool_.finalizeDevice(number(id));
  }

private:
  // Its address is the tool's handle for the device.
  struct KnownDevice {
    const char *type = nullptr;
    bool initialized = false;
  };

  // A device that is used after the tool saw it finalised is initialised again. Without a type, a number that
  // is not known is passed over: it is the host's, a wrong one, or that of a device which is yet to start.
  void initialize(DeviceId id, const char *type = nullptr) {
    std::unique_lock guard(lock_);
    if (!type && !devices_.contains(id)) return;
    KnownDevice &device = devices_[id];
    if (type) device.type = type;
    if (std::exchange(device.initialized, true)) return;
    type = device.type;
    guard.unlock();
    tool_.initializeDevice(number(id), type, &device);
  }

  // Null for what is no OpenMP construct or routine, such as the loading of an image's variables.
  Region *regionOf(const Construct &construct) {
    const std::lock_guard guard(lock_);
    const auto found = regions_.find(&construct);
    return found == regions_.end() ? nullptr : &found->second;
  }

  void on(const DeviceStarted &event) override { initialize(event.device, event.info.architecture.c_str()); }

  void on(const ImageLoaded &event) override {
    initialize(event.device);
    tool_.load(number(event.device), event.image.data(), event.image.size());
  }

  void on(const ConstructRan &event) override {
    const Construct &construct = event.construct;
    if (construct.language != Construct::Language::OpenMP) return;
    if (event.phase == Phase::Begin) {
      initialize(construct.device,
                 event.environment ? event.environment->device().info().architecture.c_str() : nullptr);
      Region begun{.device = number(construct.device), .host = hostNumber_(), .code = construct.returnAddress};
      tool_.findTasks(begun);
      const std::lock_guard guard(lock_);
      regions_[&construct] = begun;
    }
    Region *region = regionOf(construct);
    if (const auto kind = kindOf(construct); kind && region)
      tool_.target(endpointOf(event.phase), *kind, construct.nowait, *region);
    if (event.phase == Phase::End) {
      const std::lock_guard guard(lock_);
      regions_.erase(&construct);
    }
  }

  void on(const StorageChanged &event) override {
    Region *region = regionOf(event.construct);
    if (!region || event.use == StorageChanged::Use::Image) return;
    const bool allocated = event.change == StorageChanged::Change::Allocated;
    void *storage = event.storage.begin.pointer();
    DataOperation operation{ompt_target_data_alloc, event.host.pointer(), region->host, storage,
                            region->device,         event.storage.size()};
    if (event.use == StorageChanged::Use::Associated)
      operation.type = allocated ? ompt_target_data_associate : ompt_target_data_disassociate;
    else if (!allocated) // tools expect it in LLVM's form
      operation = {ompt_target_data_delete, storage, region->device, nullptr, -1, 0};
    tool_.dataOperation(ompt_scope_begin, operation, *region);
    tool_.dataOperation(ompt_scope_end, operation, *region);
  }

  void on(const Transferred &event) override {
    Region *region = regionOf(event.construct);
    if (!region || (event.fromDevice == DeviceId::Host && event.toDevice == DeviceId::Host)) return;
    const auto numberOf = [&](DeviceId id) { return id == DeviceId::Host ? region->host : number(id); };
    const auto row = [&](size_t index) {
      return DataOperation{event.fromDevice == DeviceId::Host ? ompt_target_data_transfer_to_device
                                                              : ompt_target_data_transfer_from_device,
                           reinterpret_cast<void *>(event.from + index * event.fromPitch),
                           numberOf(event.fromDevice),
                           reinterpret_cast<void *>(event.to + index * event.toPitch),
                           numberOf(event.toDevice),
                           event.bytes};
    };
    // Tools know only contiguous transfers, so the first row of a strided one stands for the time of all.
    tool_.dataOperation(endpointOf(event.phase), row(0), *region);
    for (size_t index = 1; event.phase == Phase::End && index < event.rows; ++index) {
      tool_.dataOperation(ompt_scope_begin, row(index), *region);
      tool_.dataOperation(ompt_scope_end, row(index), *region);
    }
  }

  void on(const KernelRan &event) override {
    if (Region *region = regionOf(event.construct))
      tool_.submit(endpointOf(event.phase), event.launch.teams[0], *region);
  }

  Tool &tool_;
  int (*hostNumber_)();
  SpinLock lock_;
  std::map<DeviceId, KnownDevice> devices_;
  std::unordered_map<const Construct *, Region> regions_;
};

constinit std::atomic<int> libraries = 0;
constinit std::atomic<ToolListener *> listener = nullptr;

} // namespace

void libraryRegistered(int (*hostNumber)()) {
  ++libraries;
  static constinit std::atomic_flag looked;
  if (looked.test_and_set()) return;
  if (Tool *tool = Tool::connect()) {
    listener = new ToolListener(*tool, hostNumber);
    subscribe(*listener);
  }
}

void libraryUnregistered() {
  if (--libraries == 0 && listener) listener.load()->finalizeDevices();
}

} // namespace ferry::observe::ompt
