#include "check/findings.h"

#include "records/rank.h"

#include <fmt/core.h>

namespace ferry::check {

std::string Wording::expand(std::string_view text) const {
  const Label &label = *sighting_.part.label;
  std::string variable = fmt::format("'{}'", label.variable());
  if (label.expression.empty())
    variable = label.where->routine.empty() ? fmt::format("the data at {}", sighting_.part.origin.pointer())
                                            : "memory from " + label.where->routine;
  // A pointer that a region uses without a clause has no section yet.
  std::string item = label.expression.empty() ? "..." : label.expression;
  const debuginfo::Shape &shape = label.shape();
  if (item == label.variable() && !shape.fortran && shape.arrayBytes == 0 &&
      sighting_.part.range.size() != shape.elementBytes)
    item += "[0:N]";
  return fmt::format(fmt::runtime(text), variable, item);
}

Wording &Wording::says(std::string_view message) {
  finding_.message = expand(message);
  return *this;
}

Wording &Wording::fix(std::string_view inOpenMP, std::string_view inOpenACC) {
  finding_.fix = expand(sighting_.part.label->where->language == Construct::Language::OpenMP ? inOpenMP : inOpenACC);
  return *this;
}

Wording &Wording::at(const char *role, const Place &place, std::string detail) {
  finding_.place = place;
  return step(role, place, std::move(detail));
}

Wording &Wording::step(const char *role, const Place &place, std::string detail) {
  if (!place.file.empty()) finding_.steps.push_back({role, place, std::move(detail)});
  return *this;
}

Wording &Wording::origin(const Region &region) {
  // An image's variables are mapped by no construct.
  if (region.use == Region::Use::Image) return *this;
  const std::string &item = sighting_.part.label->expression;
  return at(region.use == Region::Use::Routine ? "allocated" : "mapped", region.madeAt->place,
            fmt::format("{}{} bytes", item.empty() ? "" : item + ", ", sighting_.part.range.size()));
}

void Findings::note(const Sighting &sighting, llvm::function_ref<void(Wording)> describe) {
  const Label &label = *sighting.part.label;
  const Finding::Bytes bytes{static_cast<std::int64_t>(sighting.bytes.begin - sighting.part.origin),
                             static_cast<std::int64_t>(sighting.bytes.end - sighting.part.origin)};
  const auto [slot, isNew] = known_.try_emplace({sighting.kind, sighting.at, &label}, Known{known_.size()});
  Finding &finding = slot->second.finding;
  if (isNew) {
    finding = {.kind = sighting.kind,
               .variable = std::string(label.variable()),
               .bytes = bytes,
               .elementBytes = static_cast<std::int64_t>(label.shape().elementBytes),
               .firstElement = label.shape().fortran ? 1 : 0,
               .device = number(sighting.device)};
    if (const auto rank = records::launcherRank()) finding.ranks = {*rank};
    describe(Wording(finding, sighting));
  } else {
    finding.bytes = finding.bytes.hull(bytes);
    ++finding.count;
  }
  if (finding.count >= 2 * slot->second.countWritten) write(slot->second);
}

void Findings::flush() {
  for (auto &[key, known] : known_)
    if (known.countWritten != known.finding.count) write(known);
}

void Findings::write(Known &known) {
  journal_.write(known.id, known.finding);
  known.countWritten = known.finding.count;
}

void describeStaleOnDevice(Wording &wording, const Region &region) {
  wording.says("a kernel reads {0}, which the host has changed since the last transfer")
      .origin(region)
      .fix("add 'target update to({1})' after the host's write, or map(always, to: {1}) to the kernel",
           "add 'update device({1})' after the host's write");
}

void describeUninitialised(Wording &wording, const Region &region) {
  wording.says("a kernel reads bytes of {0} that nothing has written").origin(region);
  if (region.use == Region::Use::Routine)
    wording.fix("write it first, in a kernel or with omp_target_memcpy",
                "write it first, in a kernel or with acc_memcpy_to_device");
  else if (region.use == Region::Use::Private)
    wording.fix("use firstprivate({1})");
  else
    wording.fix("use map(to: {1}) or map(tofrom: {1}) where it is mapped",
                "use copyin({1}) or copy({1}) where it is mapped");
}

void describeOutOfBounds(Wording &wording, const Region &region, const char *verb) {
  wording.says(fmt::format("{} outside the device storage of {{0}}", verb))
      .origin(region)
      .fix(region.use == Region::Use::Routine ? "allocate enough for these bytes, or correct the index"
                                              : "widen the section {1} to cover these bytes, or correct the index");
}

} // namespace ferry::check
