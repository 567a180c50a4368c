#pragma once

#include "mapping/map_list.h"

namespace ferry {

// A longer list comes from a mapper, and searching it for each of its items would take too long.
inline constexpr std::size_t longestSearchedList = 64;

// Flang names only an array's descriptor, not its data. Without such a name, `own`.
inline Name nameOrDescriptors(Name own, HostAddress data, const MapList *list) {
  if (!list || list->items.size() > longestSearchedList || !own.expression().empty()) return own;
  const MapItem *best = nullptr;
  for (const PointerLink &link : list->links)
    for (const MapItem &item : list->items)
      if (link.pointee == data && item.range.contains(link.pointer) && !item.name.expression().empty() &&
          (!best || item.range.size() < best->range.size()))
        best = &item;
  return best ? best->name : own;
}

} // namespace ferry
