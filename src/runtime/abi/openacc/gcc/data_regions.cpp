#include "abi/openacc/gcc/data_regions.h"

namespace ferry::acc::gcc {

void DataRegions::begin(Construct construct, Accelerator *accelerator, const Clauses &clauses) {
  regions_.push_back({accelerator, items_.size(), links_.size(), devicePointers_.size()});
  if (!accelerator) return;
  JobHandle job = accelerator->createJob(construct);
  Decoder(Decoder::Directive::Data, clauses, *job, *accelerator, devicePointers_).decode();
  accelerator->run(job, Async::sync());

  const MapList &list = job->list();
  for (const MapItem &item : list.items) {
    if (item.flags.any(Map::Lookup))
      clauses.addresses[item.word] = reinterpret_cast<void *>(list.words[item.word]);
    else if (item.found())
      items_.push_back({item.range, item.base, item.name, item.flags.without(Map::Present | Map::NoCreate)});
  }
  for (const PointerLink &link : list.links)
    if (link.pointerClaim != noIndex) links_.push_back(link);
  for (size_t index = 0; index < clauses.count; ++index)
    if (clauses.kind(index) == Kind::DevicePointer && clauses.addresses[index])
      devicePointers_.push_back(Decoder::devicePointerAt(clauses, index));
}

void DataRegions::end(Construct &construct) {
  if (regions_.empty()) fail(Error::Kind::Program, "a data region ends on a thread that has not begun one");
  const Region region = regions_.back();
  regions_.pop_back();
  devicePointers_.resize(region.devicePointers);
  if (items_.size() == region.items && links_.size() == region.links) return;

  construct.device = region.accelerator->id();
  JobHandle job = region.accelerator->createJob(construct);
  MapList &list = job->list();
  list.items.assign(items_.begin() + static_cast<std::ptrdiff_t>(region.items), items_.end());
  list.links.assign(links_.begin() + static_cast<std::ptrdiff_t>(region.links), links_.end());
  items_.resize(region.items);
  links_.resize(region.links);
  region.accelerator->run(job, Async::sync());
}

} // namespace ferry::acc::gcc
