#include "mapping/map_list.h"

namespace ferry {

void MapList::addStrided(HostRange element, std::span<const Dimension> dimensions, Name name, MapFlags flags) {
  if (std::ranges::any_of(dimensions, [](Dimension dimension) { return dimension.count == 0; })) return;

  // Inner dimensions without gaps are part of the row.
  for (; !dimensions.empty(); dimensions = dimensions.first(dimensions.size() - 1)) {
    const Dimension inner = dimensions.back();
    if (inner.count != 1 && inner.pitch != element.size()) break;
    element = HostRange::of(element.begin, element.size() * inner.count);
  }
  if (dimensions.empty()) {
    add({element, element.begin, name, flags});
    return;
  }

  // Outer dimensions that continue the rows' spacing only add rows.
  Dimension rows = dimensions.back();
  for (dimensions = dimensions.first(dimensions.size() - 1); !dimensions.empty();
       dimensions = dimensions.first(dimensions.size() - 1)) {
    const Dimension outer = dimensions.back();
    if (outer.count != 1 && outer.pitch != rows.count * rows.pitch) break;
    rows.count *= outer.count;
  }

  size_t planes = 1;
  for (const Dimension dimension : dimensions) planes *= dimension.count;
  for (size_t plane = 0; plane < planes; ++plane) {
    size_t offset = 0, rest = plane;
    for (auto dimension = dimensions.rbegin(); dimension != dimensions.rend(); ++dimension) {
      offset += rest % dimension->count * dimension->pitch;
      rest /= dimension->count;
    }
    strided.push_back({HostRange::of(element.begin + offset, element.size()), rows.count, rows.pitch, name, flags});
  }
}

} // namespace ferry
