#include "abi/openacc/gcc/declared_globals.h"

#include "abi/openacc/gcc/offload_tables.h"
#include "support/fail.h"

#include <llvm/Support/MathExtras.h>

#include <sys/mman.h>
#include <sys/single_threaded.h>

#include <cstring>

namespace ferry::acc {
namespace {

constexpr size_t pageBytes = 4 << 10, pageTableBytes = 2 << 20;
// From here on, moving pages costs less than comparing them.
constexpr size_t leastRemappedBytes = 256 << 10;
// Looking for changes costs every launch a pass over the variable. A larger one has one copy instead.
constexpr size_t mostWatchedBytes = 1 << 20;

constinit std::mutex mutex;

// Zeroed memory that lies in its page tables as `like` does, so that the kernel can move whole tables.
std::byte *reserveLike(HostRange like) {
  void *mapped = mmap(nullptr, like.size() + pageTableBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED)
    fail(Error::Kind::OutOfMemory, "no memory for the device's copy of a declared global of {} bytes", like.size());
  return static_cast<std::byte *>(mapped) + (like.begin - HostAddress(mapped)) % pageTableBytes;
}

// Where the two copies agree nothing is written, so constants stay readable for other threads, and may be read-only.
void exchangeBytes(std::byte *host, std::byte *shadow, size_t bytes) {
  constexpr size_t stride = 1 << 10;
  for (size_t offset = 0; offset < bytes; offset += stride) {
    const size_t count = std::min(stride, bytes - offset);
    if (std::memcmp(host + offset, shadow + offset, count) != 0)
      std::swap_ranges(host + offset, host + offset + count, shadow + offset);
  }
}

// The source stays mapped, so that nothing else can be put there meanwhile.
bool movePages(std::byte *to, std::byte *from, size_t bytes) {
  return mremap(from, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP, to) != MAP_FAILED;
}

// False, with nothing changed, if the host's pages cannot move, as when a driver has locked them.
bool exchangePages(std::byte *host, std::byte *shadow, std::byte *spare, size_t bytes) {
  if (!movePages(spare, host, bytes)) return false;
  if (!movePages(host, shadow, bytes) || !movePages(shadow, spare, bytes))
    fail(Error::Kind::Driver, "the pages of the declared global at {} cannot be moved: {}", static_cast<void *>(host),
         std::strerror(errno));
  return true;
}

} // namespace

std::unique_lock<std::mutex> DeclaredGlobals::lock() { return std::unique_lock(mutex); }

void DeclaredGlobals::enter(DataEnvironment &environment, const Construct &construct, const DeclaredVariable &variable,
                            bool mayHideUpdates) {
  const HostRange host = variable.host;
  if (environment.find(HostRange::of(host.begin, 0))) return;
  environment.associate(construct, host, DeviceAddress(host.begin.bits()), Entry::Owner::Image, {});
  if (mayHideUpdates && host.size() > mostWatchedBytes) {
    sharesAny_ = true;
    return;
  }

  const bool remaps = host.size() >= leastRemappedBytes && variable.initialValue.empty();
  Variable entered{host, remaps ? reserveLike(host) : new std::byte[host.size()](),
                   remaps ? reserveLike(host) : nullptr};
  std::ranges::copy(variable.initialValue, entered.shadow);
  if (mayHideUpdates)
    entered.hiddenUpdates = std::make_unique<HiddenUpdates>(
        std::span(static_cast<std::byte *>(host.begin.pointer()), host.size()), std::span(entered.shadow, host.size()));
  pointers_.consider(host, DeviceAddress(entered.shadow));
  variables_.insert(std::ranges::upper_bound(variables_, host.begin, {}, [](auto &each) { return each.host.begin; }),
                    std::move(entered));
}

const DeclaredGlobals::Variable *DeclaredGlobals::find(DeviceAddress address) const {
  const HostAddress host(address.bits());
  const auto found = std::ranges::upper_bound(variables_, host, {}, [](auto &each) { return each.host.end; });
  return found != variables_.end() && found->host.contains(host) ? &*found : nullptr;
}

DeviceAddress DeclaredGlobals::locate(DeviceAddress address) const {
  const Variable *variable = find(address);
  return variable ? DeviceAddress(variable->shadow + (address.bits() - variable->host.begin.bits())) : address;
}

void DeclaredGlobals::noteTransfer(DeviceAddress address, size_t bytes) const {
  if (const Variable *variable = find(address); variable && variable->hiddenUpdates)
    variable->hiddenUpdates->afterTransfer(address.bits() - variable->host.begin.bits(), bytes);
}

void DeclaredGlobals::applyHiddenUpdates(const MapList &named) {
  for (const Variable &variable : variables_) {
    const auto namesIt = [&](const MapItem &item) { return item.range.overlaps(variable.host); };
    if (variable.hiddenUpdates && std::ranges::none_of(named.items, namesIt)) variable.hiddenUpdates->atDirective();
  }
}

void DeclaredGlobals::Variable::exchange() const {
  auto *bytes = static_cast<std::byte *>(host.begin.pointer());
  // While pages are on their way, another thread would read zeros.
  if (spare && __libc_single_threaded) {
    const size_t head = -host.begin.bits() % pageBytes, pages = llvm::alignDown(host.size() - head, pageBytes);
    if (exchangePages(bytes + head, shadow + head, spare + head, pages)) {
      exchangeBytes(bytes, shadow, head);
      return exchangeBytes(bytes + head + pages, shadow + head + pages, host.size() - head - pages);
    }
  }
  exchangeBytes(bytes, shadow, host.size());
}

void DeclaredGlobals::launch(const plugin::Launch &launch) {
  for (const Variable &variable : variables_) variable.exchange();
  queue_.launch(launch);
  for (const Variable &variable : variables_) {
    variable.exchange();
    if (variable.hiddenUpdates) variable.hiddenUpdates->afterKernel();
  }
}

void DeclaredGlobals::copy(const plugin::CopyBatch &batch) {
  for (const plugin::Copy &copy : batch.copies) {
    const plugin::Copy located{copy.host, locate(copy.device), copy.bytes};
    queue_.copy({batch.direction, {&located, 1}, {}});
    noteTransfer(copy.device, copy.bytes);
  }
}

void DeclaredGlobals::copy2D(plugin::Direction direction, const plugin::Copy2D &copy) {
  for (size_t index = 0; index < copy.rows; ++index) {
    const auto &[host, device, bytes] = copy.firstRow;
    const plugin::Copy row{host + index * copy.hostPitch, device + index * copy.devicePitch, bytes};
    this->copy({direction, {&row, 1}, {}});
  }
}

bool DeclaredGlobals::copyFromDevice(DeviceAddress to, plugin::Device &source, DeviceAddress from, size_t bytes) {
  return queue_.copyFromDevice(locate(to), source, locate(from), bytes);
}

void DeclaredGlobals::fill(DeviceRange range, std::byte value) {
  queue_.fill(DeviceRange::of(locate(range.begin), range.size()), value);
}

} // namespace ferry::acc
