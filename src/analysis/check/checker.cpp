#include "check/checker.h"

#include "at_exit.h"
#include "mapping/data_environment.h"

#include <pthread.h>
#include <unistd.h>

#include <cstring>

namespace ferry::check {
namespace {

using observe::Phase;
using Use = Region::Use;

constexpr std::size_t mostReachableBytes = 64 << 20, mostReachableRegions = 4096, mostNamingAttempts = 8;
// Thread-local variables lie at the top of every stack but the first.
constexpr std::size_t threadLocalReach = 4096;

// Inspecting storage takes several times its size in memory.
bool isSmallEnough(std::size_t bytes) {
  static const auto memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return bytes <= memory / 8;
}

// The base of a member's section is that of its struct, from which the member's elements cannot be counted.
Part partOf(Label &label, HostRange range, HostAddress base) {
  if (base == range.begin) return {&label, range, base};
  const bool isMember = label.variable().find_first_of(".>%") != std::string_view::npos;
  const bool isNear = range.begin - base < (std::size_t{1} << 36) || range.contains(base);
  return {&label, range, isMember || !base || !isNear ? range.begin : base};
}

// From the construct's return address upwards; `inner` is in a frame of the runtime.
HostRange framesOfCaller(const Construct &construct, const Stack &stack, const void *inner) {
  constexpr std::size_t deepestRuntime = 16 << 10;
  HostAddress top = stack.extent.end;
  if (!stack.isMain) top = std::min(top, HostAddress(&thisThread) + -threadLocalReach);
  const auto *first = static_cast<const void *const *>(inner);
  if (!HostRange{stack.extent.begin, top}.contains(HostAddress(inner))) return {top, top};
  const std::size_t words = std::min(deepestRuntime, top - HostAddress(inner)) / sizeof(void *);
  const auto *last = first + words;
  const auto *found = std::find(first, last, construct.returnAddress);
  return {found == last ? top : HostAddress(found), top};
}

} // namespace

Checker &Checker::start(const std::string &folder) {
  findRuntimes();
  theChecker = new Checker(folder);
  // A child has its parent's mappings, but it is not the one to end them.
  pthread_atfork(nullptr, nullptr, [] { theChecker = nullptr; });
  runLastAtExit([] {
    if (const Access checker; checker) checker->programEnds();
  });
  return *theChecker;
}

bool Checker::isCpu(DeviceId device) const {
  return device != DeviceId::Host && std::cmp_less(number(device), cpuDevices_.size()) && cpuDevices_[number(device)];
}

Checker::Active Checker::activeFor(const Construct &construct) {
  const auto *found = std::ranges::find(active_, &construct, &Active::construct);
  return found != active_.end() ? *found : Active{&construct, &labels_.of(construct), nullptr, false};
}

void Checker::on(const observe::DeviceStarted &event) {
  const Access access;
  if (!access) return;
  cpuDevices_.resize(std::max<std::size_t>(cpuDevices_.size(), number(event.device) + 1));
  cpuDevices_[number(event.device)] = event.info.synchronous && event.info.reachesHostMemory;
}

void Checker::on(const observe::ImageLoaded &) { thisThread.loadingImage = true; }

void Checker::on(const observe::LibraryUnloading &event) {
  const Access access;
  if (!access) return;
  labels_.forgetAddresses();
  for (Region *region : regions_.mirroring(event.extent)) region->hostGone = true;
  if (instrumented) accesses_.forget(event.extent);
}

void Checker::on(const observe::ConstructRan &event) {
  const Access access;
  if (!access) return;
  if (event.phase == Phase::End) {
    llvm::erase_if(active_, [&](const Active &each) { return each.construct == &event.construct; });
    return;
  }
  thisThread.loadingImage = false;
  Stack::ofThisThread();
  contents_.abandonWatch();
  lifetimes_.constructBegins();
  // By now the image's constructors have run.
  Where &where = labels_.of(event.construct);
  for (const auto &region : std::exchange(newImageVariables_, {})) {
    if (region->released) continue;
    const auto object = debuginfo::staticObjectAt(region->host.begin);
    region->parts[0].label = &labels_.named(where, object ? object->name : region->parts[0].label->expression);
    contents_.adoptImageVariable(*region);
  }
  if (!namelessAllocations_.empty()) nameAllocations(event.construct);
  active_.push_back({&event.construct, &where, event.list, event.environment && event.environment->sharesHostMemory()});
}

// Once the routine has returned, a variable holds its result.
void Checker::nameAllocations(const Construct &construct) {
  for (const auto &region : std::exchange(namelessAllocations_, {})) {
    const HostAddress begin = region->host.begin;
    if (Label &label = *region->parts[0].label; label.expression.empty())
      label.adopt(variableAt(HostAddress(construct.returnAddress), {begin, begin}, begin));
  }
}

void Checker::on(const observe::PinChanged &event) {
  if (const Access access; access) unmapped_.pinChanged(event);
}

void Checker::on(const observe::StorageChanged &event) {
  const Access access;
  if (!access || event.storage.empty()) return;
  if (event.change == observe::StorageChanged::Change::Allocated) return addRegion(event);
  Region *region = event.use == Use::Associated ? regions_.mirroring(event.construct.device, event.host)
                                                : regions_.at(event.construct.device, event.storage.begin, event.use);
  if (region) removeRegion(*region);
}

void Checker::addRegion(const observe::StorageChanged &event) {
  const Active active = activeFor(event.construct);
  const auto made = std::allocate_shared<Region>(std::pmr::polymorphic_allocator<>(&regionMemory_));
  Region &region = *made;
  region.device = event.construct.device;
  region.use = event.use;
  region.storage = event.storage;
  region.host = event.use == Use::Routine ? inProcess(event.storage) : HostRange::of(event.host, event.storage.size());
  region.madeAt = active.where;
  region.endsWithHost = event.construct.endsWithHost;
  region.brief = event.construct.kind == Construct::Kind::Region;
  region.inspected =
      isCpu(region.device) && event.host != inProcess(event.storage.begin) && isSmallEnough(event.storage.size());
  if (event.use == Use::Associated) {
    const Region *owner = regions_.at(region.device, event.storage.begin, Use::Routine);
    region.inspected = owner && owner->inspected && owner->storage.contains(event.storage);
  }
  region.mayHoldFill = region.inspected && event.use != Use::Image;
  label(region, event, active);
  regions_.add(made);

  lifetimes_.regionMade(region);
  if (!region.inspected) return;
  Contents::regionMade(region);
  if (instrumented) accesses_.regionMade(region);
  if (event.use != Use::Image) return;
  newImageVariables_.push_back(made);
  reachable_[&region] = made;
}

void Checker::label(Region &region, const observe::StorageChanged &event, const Active &active) {
  const auto add = [&](Name name, std::size_t index, HostRange range, HostAddress base) {
    region.parts.push_back(partOf(labels_.of(*active.where, name, index, range, base, active.list), range, base));
  };
  const MapList *list = active.list;
  if (list && event.use == Use::Private) {
    const auto item = std::ranges::find(list->privates, event.storage.begin, &PrivateItem::device);
    region.mayHoldFill = region.inspected && !item->copiesIn;
    return add(item->name, longestSearchedList + 1 + (item - list->privates.begin()), item->range, item->base);
  }
  if (list && list->items.size() <= longestSearchedList)
    for (std::size_t index = 0; index < list->items.size(); ++index) {
      const MapItem &item = list->items[index];
      if (item.range.empty() || !region.host.contains(item.range)) continue;
      add(item.name, index, item.range, item.base);
      if (item.range != region.host) continue;
      std::swap(region.parts.front(), region.parts.back());
      if (item.flags.any(Map::To) && !item.flags.any(Map::Frame) && !instrumented) region.mayHoldFill = false;
    }
  if (!region.parts.empty()) return;

  if (event.use != Use::Routine) return add(event.name, longestSearchedList, region.host, region.host.begin);
  Label &label = labels_.named(*active.where, "");
  region.parts.push_back({&label, region.host, region.host.begin});
  if (!label.expression.empty() || label.furthestByte++ >= mostNamingAttempts) return;
  label.adopt(debuginfo::pointerDeclaredAt(active.where->returnAddress));
  namelessAllocations_.push_back(region.shared_from_this());
}

void Checker::removeRegion(Region &region) {
  // A kernel that names it has looked at the guard zones already.
  if (!region.brief) contents_.checkGuards(region, region.lastKernel ? *region.lastKernel : *region.madeAt);
  if (instrumented && region.inspected) accesses_.regionGone(region);
  region.released = true;
  region.witness.reset();
  reachable_.erase(&region);
  regions_.remove(region);
}

void Checker::on(const observe::EntryChanged &event) {
  using Change = observe::EntryChanged::Change;
  if (event.construct.kind == Construct::Kind::Region) return;
  const Access access;
  Region *region = access ? regions_.mirroring(event.construct.device, event.entry.host.begin) : nullptr;
  if (!region || event.change == Change::Removed) return;
  region->brief = false;
  region->entered = event.entry.dynamicCount != 0;
  if (event.change == Change::Made || event.change == Change::Referenced)
    Lifetimes::referenceTaken(*region, *activeFor(event.construct).where);
  // An exit may drop one reference, all or none.
  const std::size_t left = std::size_t{event.entry.dynamicCount} + event.entry.holdCount;
  std::size_t known = 0;
  for (const Region::Unmatched &each : region->unmatched) known += each.count;
  for (; known > left; --known) Lifetimes::referenceDropped(*region);
}

void Checker::on(const observe::Transferred &event) {
  if (event.phase == Phase::Begin && event.purpose == observe::Transferred::Purpose::Pointer) return;
  const Access access;
  if (!access || event.bytes == 0) return;
  for (std::size_t row = 0; row < event.rows; ++row)
    transferRow(event, event.from + row * event.fromPitch, event.to + row * event.toPitch);
}

// The region that holds all of one end of a transfer. A routine's copy may run past it.
Region *Checker::transferEnd(const observe::Transferred &event, DeviceId device, std::uintptr_t address,
                             std::uintptr_t other) {
  const DeviceRange range = DeviceRange::of(DeviceAddress(address), event.bytes);
  if (device == DeviceId::Host) return nullptr;
  const bool hasHostCopy = event.purpose == observe::Transferred::Purpose::Data;
  Region *region = hasHostCopy ? regions_.mirroring(device, HostAddress(other)) : nullptr;
  if (region && region->storage.contains(range)) return region;
  region = regions_.holding(device, range.begin);
  if (region && !region->storage.contains(range)) region = regions_.at(device, range.begin, Use::Routine);
  if (!region || region->storage.contains(range)) return region;
  if (event.phase == Phase::End) return nullptr;

  const Where &where = *activeFor(event.construct).where;
  region->overrunSeen = true;
  const HostRange outside = region->onHost(inProcess(DeviceRange{region->storage.end, range.end}));
  findings_.note(Sighting::in(*region, Kind::OutOfBounds, &where, outside), [&](Wording wording) {
    describeOutOfBounds(wording, *region, "a copy runs");
    wording.at("copied", where.place);
  });
  return nullptr;
}

void Checker::transferRow(const observe::Transferred &event, std::uintptr_t from, std::uintptr_t to) {
  Region *source = transferEnd(event, event.fromDevice, from, to),
         *target = transferEnd(event, event.toDevice, to, from);
  const HostRange fromRange = HostRange::of(HostAddress(from), event.bytes);
  const HostRange toRange = HostRange::of(HostAddress(to), event.bytes);
  const auto remember = [](Region &region, HostRange range) {
    if (region.mirrored() && !region.hostGone && (!region.brief || instrumented)) Contents::remember(region, range);
  };

  if (source && source->inspected && event.toDevice == DeviceId::Host) {
    const HostRange range = source->onHost(fromRange);
    const Where &where = *activeFor(event.construct).where;
    if (event.phase == Phase::Begin) return contents_.beforeCopyOut(*source, range, toRange.begin, where);
    if (range == toRange) remember(*source, range);
    if (instrumented && !source->hostGone) accesses_.copiedOut(*source, range, toRange.begin, where);
  }
  if (!source && instrumented && event.toDevice == DeviceId::Host && event.phase == Phase::End)
    accesses_.hostStore(toRange, HostAddress(event.construct.returnAddress));
  if (event.phase == Phase::Begin || !target || !target->inspected) return;

  if (event.fromDevice == DeviceId::Host && target->onHost(toRange) == fromRange) {
    remember(*target, fromRange);
    if (instrumented) accesses_.copiedIn(*target, fromRange);
    if (instrumented && target->hostGone) states.fill(fromRange, state::hostNewest);
  } else if (event.purpose != observe::Transferred::Purpose::Data) {
    // An attached pointer differs from the host's on purpose.
    if (target->witness) std::memset(target->witnessOf(target->onHost(toRange.begin)), fillByte, event.bytes);
    if (instrumented) states.fill(toRange, state::deviceNewest);
    if (event.bytes < sizeof(std::uintptr_t)) return;
    std::uintptr_t value = 0;
    std::memcpy(&value, toRange.begin.pointer(), sizeof value);
    if (Region *pointee = regions_.holding(event.toDevice, DeviceAddress(value)))
      reachable_[pointee] = pointee->shared_from_this();
  } else if (instrumented) {
    accesses_.deviceStore(toRange, HostAddress(event.construct.returnAddress));
  }
}

void Checker::on(const observe::Filled &event) {
  if (const Access access; access && instrumented && isCpu(event.construct.device))
    accesses_.deviceStore(inProcess(event.range), HostAddress(event.construct.returnAddress));
}

void Checker::on(const observe::KernelRan &event) {
  const Access access;
  if (!access || !isCpu(event.construct.device)) return;
  thisThread.inKernel = event.phase == Phase::Begin;
  std::atomic_ref(__ferry_running_kernels) += thisThread.inKernel ? 1 : -1;
  if (thisThread.inKernel) return kernelBegins(event);

  const auto kernel = std::ranges::find(kernels_, &event.construct, &Kernel::construct);
  contents_.afterKernel(*kernel);
  kernel->regions.clear();
  kernel->absent.clear();
  kernel->declaredArrays.clear();
  spareKernels_.splice(spareKernels_.begin(), kernels_, kernel);
}

void Checker::kernelBegins(const observe::KernelRan &event) {
  const Active active = activeFor(event.construct);
  const DeviceId device = event.construct.device;
  if (spareKernels_.empty()) spareKernels_.emplace_back();
  kernels_.splice(kernels_.end(), spareKernels_, spareKernels_.begin());
  Kernel &kernel = kernels_.back();
  kernel.construct = &event.construct;
  kernel.where = active.where;
  kernel.stack = &Stack::ofThisThread();
  kernel.mayUseHostMemory = active.sharesHostMemory;

  const std::uint64_t launch = ++kernelEpoch;
  const auto use = [&](Region *region) {
    if (!region || std::exchange(region->lastLaunch, launch) == launch) return;
    region->lastKernel = active.where;
    kernel.regions.push_back(region->shared_from_this());
  };
  for (std::size_t index = 0; active.list && index < active.list->items.size(); ++index) {
    const MapItem &item = active.list->items[index];
    if (item.found())
      use(regions_.mirroring(device, item.range.begin));
    else if (item.range.begin && index < longestSearchedList)
      kernel.absent.push_back(
          {&labels_.of(*active.where, item.name, index, item.range, item.base, active.list), {}, item.range.begin});
  }
  for (const std::uintptr_t word : event.launch.arguments) use(regions_.holding(device, DeviceAddress(word)));
  if (active.list && event.construct.language == Construct::Language::OpenACC)
    for (const PointerLink &link : active.list->links) {
      const bool isLooseArray = link.bytes > sizeof(void *) && link.pointeeClaim == noIndex;
      const Region *holder = isLooseArray ? regions_.mirroring(device, link.pointer) : nullptr;
      if (holder && holder->use == Use::Image) kernel.declaredArrays.push_back(link.pointee);
    }

  const bool thorough = active.where->launches.next();
  if (thorough && reachable_.size() <= mostReachableRegions) {
    std::size_t bytes = 0;
    for (const auto &[key, region] : reachable_) {
      if (region->device != device) continue;
      bytes += region->host.size();
      if (bytes <= mostReachableBytes) use(region.get());
    }
  }
  if (instrumented || !kernel.absent.empty())
    kernel.hostFrames = framesOfCaller(event.construct, *kernel.stack, &event);
  contents_.beforeKernel(kernel, thorough, active_.size() == 1 && kernels_.size() == 1 && !event.construct.nowait);
}

void Checker::on(const observe::Aborting &) {
  if (const Access access; access) findings_.flush();
}

void Checker::storageFreed(HostRange range, HostAddress code) {
  contents_.abandonWatch();
  lifetimes_.storageFreed(range, code);
  if (instrumented) accesses_.forget(range);
}

void Checker::scopeEnded(HostRange range, HostAddress code) {
  lifetimes_.scopeEnded(range, code);
  accesses_.forget(range);
}

void Checker::programEnds() {
  contents_.abandonWatch();
  for (const Region *region : regions_.all())
    contents_.checkGuards(*region, region->lastKernel ? *region->lastKernel : *region->madeAt);
  lifetimes_.programEnds();
  findings_.flush();
}

} // namespace ferry::check
