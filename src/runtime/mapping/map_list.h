// What one construct asks of a device's data environment, in no compiler's terms.
#pragma once

#include "support/buffer.h"
#include "support/flags.h"
#include "support/source.h"

#include <span>

namespace ferry {

struct Block;

enum class Map : std::uint16_t {
  To = 1 << 0,
  From = 1 << 1,
  Always = 1 << 2,
  Delete = 1 << 3,   // drops all dynamic references
  Present = 1 << 4,  // an error if absent
  Hold = 1 << 5,     // a structured reference, which `Delete` cannot drop
  Implicit = 1 << 6, // if a part is present, stands for that part
  Close = 1 << 7,    // gets device storage even where the device shares the host's memory
  Frame = 1 << 8,    // only spans the named members of a struct; what lies between them is not meant
  NoCreate = 1 << 9, // takes a reference if present, and is passed over if not
  Lookup = 1 << 10,  // only asks for the device address
  Zero = 1 << 11,    // starts as zeros where this construct made the entry
  Own = 1 << 12,     // has a dynamic reference of its own, even where other items fall in the same entry
};
using MapFlags = Flags<Map>;
constexpr MapFlags operator|(Map left, Map right) { return MapFlags(left) | right; }

inline constexpr std::uint32_t noIndex = ~std::uint32_t{0};

// An empty item stands for the entry that its address points into, if there is one.
struct MapItem {
  HostRange range;
  // The address from which the program reaches the range: `p` for `p[4:2]`, `&s` for `s.x`.
  HostAddress base;
  Name name;
  MapFlags flags;
  // The word of the list that receives `base` as the device sees it. It is left alone if the item is absent.
  std::uint32_t word = noIndex;
  // Set by the engine.
  std::uint32_t claim = noIndex;

  // Once the construct has begun: whether the item has device storage.
  bool found() const { return claim != noIndex; }
};

// A pointer whose device copy is to point into the device copy of its pointee.
struct PointerLink {
  enum class Rule : std::uint8_t {
    IfNew,     // when this construct made the entry of either
    IfChanged, // also when the pointer was not attached there; without a pointee it gets the host's value
    Always,
    Counted,   // like IfChanged, but counted, and detached again when the count is back at zero
    DetachAll, // on exit, detaches whatever the count
  };

  HostAddress pointer;
  // The first mapped byte of the pointee, and the value that the pointer has on the host.
  HostAddress pointee, value;
  Name name;
  // More than a pointer's size for a descriptor, which starts with the pointer.
  std::uint32_t bytes = sizeof(void *);
  Rule rule = Rule::IfNew;
  // The private item that holds the pointer, if no entry does.
  std::uint32_t inPrivate = noIndex;
  // For a pointer in a private item, the private item that it points into, if no entry is meant.
  std::uint32_t toPrivate = noIndex;
  // Set by the engine.
  std::uint32_t pointerClaim = noIndex, pointeeClaim = noIndex;
};

// Storage that belongs to one execution of a region.
struct PrivateItem {
  HostRange range;
  HostAddress base;
  Name name;
  bool copiesIn = false;
  std::uint32_t word = noIndex;
  // Set by the engine.
  DeviceAddress device;
  Block *block = nullptr;

  DeviceAddress deviceAddressOf(HostAddress address) const { return device + (address - range.begin); }
};

// Equally spaced pieces of an update.
struct StridedItem {
  HostRange firstRow;
  std::size_t rows, pitch;
  Name name;
  MapFlags flags;

  HostRange row(std::size_t index) const { return HostRange::of(firstRow.begin + index * pitch, firstRow.size()); }
};

// The order of the items does not matter. Ranges must not wrap around.
class MapList {
public:
  struct Dimension {
    std::size_t count, pitch;
  };

  Buffer<MapItem> items;
  Buffer<PointerLink> links;
  Buffer<PrivateItem> privates;
  Buffer<StridedItem> strided;
  // A region's kernel arguments, or the addresses that a data construct hands back to the program.
  Buffer<std::uintptr_t> words;

  std::uint32_t add(const MapItem &item) {
    items.push_back(item);
    return static_cast<std::uint32_t>(items.size() - 1);
  }
  std::uint32_t addWord(std::uintptr_t value) {
    words.push_back(value);
    return static_cast<std::uint32_t>(words.size() - 1);
  }

  // Adds an item that must share its entry with the struct that `items[parent]` names, wherever it lies.
  void addMember(std::uint32_t parent, const MapItem &member) {
    const MapItem &whole = items[parent];
    if (!member.range.empty() && !whole.range.contains(member.range)) [[unlikely]]
      add({whole.range.hull(member.range), whole.base, whole.name,
           whole.flags.only(Map::Hold | Map::Close | Map::Implicit) | Map::Frame});
    add(member);
  }

  // Adds `element` repeated along `dimensions`, which run from the outermost to the innermost.
  void addStrided(HostRange element, std::span<const Dimension> dimensions, Name name, MapFlags flags);

  bool needsTable() const { return !items.empty() || !links.empty() || !privates.empty() || !strided.empty(); }

  void clear() {
    items.clear();
    links.clear();
    privates.clear();
    strided.clear();
    words.clear();
  }
};

} // namespace ferry
