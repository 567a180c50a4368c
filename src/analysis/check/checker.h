#pragma once

#include "check/contents.h"
#include "check/lifetimes.h"
#include "check/process.h"
#include "check/store_permits.h"
#include "mapping/map_list.h"

#include <memory_resource>

namespace ferry::check {

// Follows the runtime's events and hands them to the checks. One lock guards everything.
class Checker final : public observe::Listener {
public:
  // The locked checker, or none if it does not run or if this thread is inside it already.
  class Access {
  public:
    enum class Purpose { Any, DeviceStore };

    explicit Access(Purpose purpose = Purpose::Any)
        : checker_(thisThread.inChecker ? nullptr : theChecker.load(std::memory_order_acquire)) {
      if (!checker_) return;
      thisThread.inChecker = true;
      checker_->lock_.lock();
      if (purpose == Purpose::Any) checker_->permits_.revoke();
    }
    Access(const Access &) = delete;
    ~Access() {
      if (!checker_) return;
      checker_->lock_.unlock();
      thisThread.inChecker = false;
      errno = error_;
    }

    explicit operator bool() const { return checker_ != nullptr; }
    Checker *operator->() const { return checker_; }

  private:
    Checker *checker_;
    int error_ = errno;
  };

  // Throws if it cannot leave its records.
  static Checker &start(const std::string &folder);

  void on(const observe::DeviceStarted &event) override;
  void on(const observe::ImageLoaded &event) override;
  void on(const observe::LibraryUnloading &event) override;
  void on(const observe::ConstructRan &event) override;
  void on(const observe::EntryChanged &event) override;
  void on(const observe::PinChanged &event) override;
  void on(const observe::StorageChanged &event) override;
  void on(const observe::Transferred &event) override;
  void on(const observe::Filled &event) override;
  void on(const observe::KernelRan &event) override;
  void on(const observe::Aborting &event) override;

  StorePermits &permits() { return permits_; }

  // These need an Access.
  void storageFreed(HostRange range, HostAddress code);
  void scopeEnded(HostRange range, HostAddress code);
  void programEnds();
  Accesses &accesses() { return accesses_; }
  Unmapped &unmapped() { return unmapped_; }

private:
  // A construct between its two events.
  struct Active {
    const Construct *construct;
    Where *where;
    const MapList *list;
    bool sharesHostMemory;
  };

  explicit Checker(const std::string &folder) : findings_(folder) {}

  Active activeFor(const Construct &construct);
  bool isCpu(DeviceId device) const;
  void addRegion(const observe::StorageChanged &event);
  void label(Region &region, const observe::StorageChanged &event, const Active &active);
  void removeRegion(Region &region);
  void nameAllocations(const Construct &construct);
  void transferRow(const observe::Transferred &event, std::uintptr_t from, std::uintptr_t to);
  Region *transferEnd(const observe::Transferred &event, DeviceId device, std::uintptr_t address, std::uintptr_t other);
  void kernelBegins(const observe::KernelRan &event);

  StorePermits permits_;
  SpinLock lock_;
  // This library's own malloc and free keep records.
  std::pmr::unsynchronized_pool_resource regionMemory_;
  Labels labels_;
  Regions regions_;
  Kernels kernels_;
  Findings findings_;
  Accesses accesses_{regions_, findings_};
  Unmapped unmapped_{kernels_, regions_, labels_, findings_};
  Contents contents_{accesses_, unmapped_, findings_};
  Lifetimes lifetimes_{regions_, findings_};

  std::vector<bool> cpuDevices_;
  llvm::SmallVector<Active> active_;
  // Finished kernels, kept for their buffers.
  Kernels spareKernels_;
  // Those that a kernel can reach without naming them: the targets of attached pointers, and images' variables.
  llvm::DenseMap<const Region *, std::shared_ptr<Region>> reachable_;
  std::vector<std::shared_ptr<Region>> newImageVariables_, namelessAllocations_;
};

} // namespace ferry::check
