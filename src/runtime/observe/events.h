// The one stream that traces and tools listen to. Listeners are called on the thread that does the work,
// often under the device's lock, so they must not call back into that device.
#pragma once

#include "observe/construct.h"

#include <ferry/plugin.h>

#include <array>
#include <atomic>
#include <span>
#include <string_view>

namespace ferry {

struct Entry;
struct MapItem;
class MapList;
class DataEnvironment;

namespace observe {

enum class Phase { Begin, End };

struct DeviceStarted {
  DeviceId device;
  const plugin::DeviceInfo &info;
};

struct ImageLoaded {
  DeviceId device;
  plugin::Image image;
};

// A host binary is about to be unloaded; the names and sites inside it die with it.
struct LibraryUnloading {
  HostRange extent;
};

// A construct's argument as the compiler passed it, before mappers are expanded.
struct Clause {
  const char *type;
  Name name;
  HostAddress base, begin;
  std::int64_t bytes;
  std::uint64_t rawFlags;
  bool implicit;
};

struct ClausesRead {
  const Construct &construct;
  std::span<const Clause> clauses;
};

// No lock is held. A construct with `nowait` may end on another thread; its address identifies it until then.
struct ConstructRan {
  Phase phase;
  const Construct &construct;
  const MapList *list;          // null for a routine
  DataEnvironment *environment; // null for a routine
};

struct EntryChanged {
  enum class Change { Made, Referenced, Released, Reset, Removed };

  const Construct &construct;
  const Entry &entry;
  Change change;
  bool hold;
};

// An item for which a construct found no device storage and made none.
struct ItemAbsent {
  const Construct &construct;
  const MapItem &item;
};

// The program has asked for the device address of mapped data, and may hand it to any kernel or library.
struct AddressGiven {
  DeviceId device;
  HostAddress host;
};

// Kernels may use this host memory as it is, from now on or no longer.
struct PinChanged {
  HostRange range;
  bool pinned;
};

struct StorageChanged {
  enum class Change { Allocated, Freed };
  enum class Use { Entry, Private, Routine, Associated, Image };

  const Construct &construct;
  Change change;
  Use use;
  HostAddress host; // null for a routine's storage
  DeviceRange storage;
  Name name;
};

// On an asynchronous device, the end of a transfer or a kernel is the end of its submission.
struct Transferred {
  enum class Purpose { Data, Private, Pointer };

  Phase phase;
  const Construct &construct;
  Purpose purpose;
  DeviceId fromDevice, toDevice;
  std::uintptr_t from, to;
  std::size_t bytes; // of one row
  Name name;
  std::size_t rows = 1, fromPitch = 0, toPitch = 0;
};

struct Filled {
  const Construct &construct;
  DeviceRange range;
};

struct KernelRan {
  Phase phase;
  const Construct &construct;
  const plugin::Launch &launch;
  plugin::Geometry geometry;
};

// The process is about to end on an error that has been reported.
struct Aborting {
  const Construct &construct;
};

class Listener {
public:
  virtual ~Listener() = default;

  // Listing a construct's clauses takes longer than most listeners do.
  virtual bool readsClauses() const { return false; }

  virtual void on(const DeviceStarted &) {}
  virtual void on(const ImageLoaded &) {}
  virtual void on(const LibraryUnloading &) {}
  virtual void on(const ClausesRead &) {}
  virtual void on(const ConstructRan &) {}
  virtual void on(const EntryChanged &) {}
  virtual void on(const ItemAbsent &) {}
  virtual void on(const AddressGiven &) {}
  virtual void on(const PinChanged &) {}
  virtual void on(const StorageChanged &) {}
  virtual void on(const Transferred &) {}
  virtual void on(const Filled &) {}
  virtual void on(const KernelRan &) {}
  virtual void on(const Aborting &) {}
};

namespace detail {
inline constinit std::array<Listener *, 8> listeners{};
inline constinit std::atomic<std::size_t> listenerCount = 0;
inline constinit std::atomic<bool> clausesAreRead = false;
} // namespace detail

// A listener reads the bytes that events name, so a device that can do its work between the two events should.
inline constinit bool inspectingMemory = false;

// The listener must outlive the last event.
void subscribe(Listener &listener);
// Only while no other thread can emit an event.
void unsubscribeAll();

// Test this before building an event.
inline bool listening() { return __builtin_expect(detail::listenerCount.load(std::memory_order_relaxed) != 0, 0); }
inline bool listeningToClauses() { return listening() && detail::clausesAreRead.load(std::memory_order_relaxed); }

template <class Event> [[gnu::cold, gnu::noinline]] void emit(const Event &event) {
  const std::size_t count = detail::listenerCount.load(std::memory_order_acquire);
  for (Listener *listener : std::span(detail::listeners.data(), count)) listener->on(event);
}

} // namespace observe
} // namespace ferry
