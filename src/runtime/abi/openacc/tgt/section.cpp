#include "abi/openacc/tgt/section.h"

namespace ferry::acc::tgt {
namespace {

constexpr std::int64_t unknownExtent = -1;

} // namespace

Section::Section(const FortranDescriptor &array) : Section(array.data, array.elementBytes) {
  for (const FortranDescriptor::Dimension &each : array.dimensions()) addDimension(0, each.extent, each.strideBytes);
}

Section::Section(HostAddress base, size_t elementBytes, const Bounds &bounds) : Section(base, elementBytes) {
  for (size_t index = 0; index < bounds.rank; ++index) {
    std::int64_t count = bounds.upper[index] - bounds.lower[index] + 1;
    if (count == unknownExtent && bounds.extents) count = bounds.extents[index];
    addDimension(bounds.lower[index], count, bounds.strideBytes[index]);
  }
}

Section::Section(const MemRefPart &part)
    : Section(part.memRef->aligned + part.memRef->offset * part.elementBytes, part.elementBytes) {
  const std::uint64_t *sizes = part.memRef->sizes(), *strides = sizes + part.rank;
  for (size_t index = 0; index < part.rank; ++index)
    addDimension(0, static_cast<std::int64_t>(sizes[index]),
                 static_cast<std::int64_t>(strides[index] * part.elementBytes));
}

void Section::addDimension(std::int64_t first, std::int64_t count, std::int64_t strideBytes) {
  sized_ &= count != unknownExtent;
  count = std::max<std::int64_t>(count, 0);
  const size_t lowest = strideBytes < 0 && count > 0 ? first + count - 1 : first;
  first_ = HostRange::of(first_.begin + lowest * strideBytes, first_.size());
  const MapList::Dimension added{static_cast<size_t>(count), static_cast<size_t>(std::abs(strideBytes))};
  dimensions_.insert(std::ranges::upper_bound(dimensions_, added.pitch, std::greater(), &MapList::Dimension::pitch),
                     added);
}

HostRange Section::hull() const {
  if (std::ranges::any_of(dimensions_, [](auto each) { return each.count == 0; }))
    return HostRange::of(first_.begin, 0);
  size_t bytes = first_.size();
  bool overflows = false;
  for (const auto [count, pitch] : dimensions_) {
    size_t reach = 0;
    overflows |= __builtin_mul_overflow(count - 1, pitch, &reach) || __builtin_add_overflow(bytes, reach, &bytes);
  }
  if (overflows || first_.begin + bytes < first_.begin)
    fail(Error::Kind::Program, "the bounds of the data at {} reach past the end of memory", first_.begin.pointer());
  return HostRange::of(first_.begin, bytes);
}

} // namespace ferry::acc::tgt
