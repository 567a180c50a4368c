#include "check/contents.h"

#include "check/heap.h"
#include "check/process.h"
#include "support/analysis.h"
#include "support/copy_bytes.h"

#include <sys/mman.h>

#include <cstring>

namespace ferry::check {
namespace {

constexpr std::size_t alwaysCompared = 4096, mostBytesInSpan = 64 << 10, mostSpans = 16;
// No padding is as long as an element. Where that size is unknown, a cache line stands in.
constexpr std::size_t shortestFillRun = 4, fillRunOfUnknownType = 64;

alignas(64) constexpr auto intactGuard = [] {
  std::array<std::uint8_t, Analysis::guardBytes> bytes;
  bytes.fill(fillByte);
  return bytes;
}();

bool isFill(std::uint8_t byte) { return byte == fillByte; }

bool isAll(HostRange range, std::uint8_t value) {
  const std::uint8_t *bytes = bytesAt(range.begin);
  return range.empty() || (*bytes == value && std::memcmp(bytes, bytes + 1, range.size() - 1) == 0);
}

// The next run of at least `least` fill bytes, or an empty range.
HostRange nextFillRun(HostRange range, std::size_t least) {
  while (void *found = std::memchr(range.begin.pointer(), fillByte, range.size())) {
    const HostRange run{HostAddress(found),
                        HostAddress(std::find_if_not(static_cast<std::uint8_t *>(found), bytesAt(range.end), isFill))};
    if (run.size() >= least) return run;
    range.begin = run.end;
  }
  return {};
}

bool isStaleByValue(const Region &region, HostAddress byte) {
  const std::uint8_t before = *region.witnessOf(byte);
  return *bytesAt(byte) != before && *bytesAt(region.onDevice(byte)) == before && !isFill(before);
}

// The next run of bytes that only the host has changed since their transfer, or an empty range.
HostRange nextStaleRun(const Region &region, HostRange range) {
  constexpr std::size_t block = 512;
  if (!region.witness || region.hostGone || !range.overlaps(region.transferred)) return {};
  range = range.intersection(region.transferred);
  for (HostAddress at = range.begin; at < range.end;) {
    const HostAddress end = std::min(at + block, range.end);
    if (std::memcmp(at.pointer(), region.witnessOf(at), end - at) == 0) at = end;
    for (; at < end; at = at + 1) {
      if (!isStaleByValue(region, at)) continue;
      HostRange run = HostRange::of(at, 1);
      while (run.end < range.end && isStaleByValue(region, run.end)) run.end = run.end + 1;
      return run;
    }
  }
  return {};
}

std::size_t scalarBytesOf(const Part &part) {
  return part.label->shape().scalarElements ? part.label->shape().elementBytes : 0;
}

// The elements of the part that the range touches.
HostRange wholeElements(const Part &part, HostRange range, std::size_t elementBytes) {
  if (elementBytes == 0 || !part.range.contains(range)) return range;
  const std::size_t before = (range.begin - part.range.begin) % elementBytes;
  const std::size_t after = (elementBytes - (range.end - part.range.begin) % elementBytes) % elementBytes;
  return HostRange{range.begin + -before, range.end + after}.intersection(part.range);
}

// The numbers that the range touches, unless a kernel has written one: some of its bytes may have stayed the same.
HostRange numbersUnchangedOnDevice(const Region &region, const Part &part, HostRange range) {
  range = wholeElements(part, range, scalarBytesOf(part) ? scalarBytesOf(part) : sizeof(double));
  const bool same =
      std::memcmp(region.witnessOf(range.begin), region.onDevice(range.begin).pointer(), range.size()) == 0;
  return same ? range : HostRange();
}

// A page at the edge of a heap block also holds other blocks, which may be locks that the kernel of the system reads.
HostRange withinOwnPages(HostRange range) {
  const auto block = heap::find(range.begin);
  if (!block) return range;
  const HostRange pages{HostAddress((block->range.begin.bits() + watch::pageBytes - 1) & -watch::pageBytes),
                        HostAddress(block->range.end.bits() & -watch::pageBytes)};
  return pages.begin < pages.end && pages.overlaps(range) ? pages.intersection(range) : HostRange();
}

// Linux puts programs, libraries, heaps and stacks in the top third of the address space.
bool looksLikeAddress(HostAddress word) {
  std::uintptr_t value = 0;
  std::memcpy(&value, word.pointer(), sizeof value);
  return value >> 40 >= 0x55 && value >> 47 == 0;
}

template <class Visit> void forEachWord(HostRange range, Visit visit) {
  constexpr std::size_t word = sizeof(void *);
  for (HostAddress at((range.begin.bits() + word - 1) & -word); at + word <= range.end; at = at + word) visit(at);
}

// Whether the program seems to have put nothing there yet. A heap block starts as zeros; a stack has pages that were
// never touched, or the addresses that earlier calls left.
bool isBlank(HostRange range) {
  if (const auto block = heap::find(range.begin)) return block->blank && isAll(range, 0);
  if (!Stack::containing(range.begin)) return false;
  unsigned char resident = 1;
  mincore(HostAddress((range.begin.bits() + range.size() / 2) & -watch::pageBytes).pointer(), 1, &resident);
  bool leftOver = (resident & 1) == 0;
  forEachWord(range, [&](HostAddress word) { leftOver = leftOver || looksLikeAddress(word); });
  return leftOver;
}

} // namespace

void Contents::regionMade(const Region &region) {
  if (!region.guarded()) return;
  std::uint8_t *storage = bytesAt(inProcess(region.storage.begin));
  std::memset(storage - Analysis::guardBytes, fillByte, Analysis::guardBytes);
  std::memset(storage + region.storage.size(), fillByte, Analysis::guardBytes);
  if (region.mayHoldFill) std::memset(storage, fillByte, region.storage.size());
}

void Contents::checkGuards(const Region &region, const Where &where) {
  if (!region.guarded()) return;
  for (const HostAddress begin :
       {inProcess(region.storage.begin) + -Analysis::guardBytes, inProcess(region.storage.end)}) {
    const HostRange zone = HostRange::of(begin, Analysis::guardBytes);
    if (std::memcmp(zone.begin.pointer(), intactGuard.data(), zone.size()) == 0) continue;
    HostRange hit = zone;
    while (isFill(*bytesAt(hit.begin))) hit.begin = hit.begin + 1;
    while (isFill(bytesAt(hit.end)[-1])) hit.end = hit.end + -1;
    std::memset(zone.begin.pointer(), fillByte, zone.size());
    if (region.overrunSeen) continue;
    findings_.note(Sighting::in(region, Kind::OutOfBounds, &where, region.onHost(hit)), [&](Wording wording) {
      describeOutOfBounds(wording, region, "a kernel writes");
      wording.at("launched", where.place);
    });
  }
}

void Contents::remember(Region &region, HostRange range) {
  if (range == region.host && !region.witness)
    region.witness = std::make_unique_for_overwrite<std::uint8_t[]>(range.size());
  region.needWitness();
  copyBytes(region.witnessOf(range.begin), range.begin.pointer(), range.size());
  region.transferred = region.transferred.empty() ? range : region.transferred.hull(range);
  if (range.contains(region.transferred)) region.ranStale = false;
}

// Each side has its own addresses in its pointers, so those are not compared.
void Contents::adoptImageVariable(Region &region) {
  region.needWitness();
  region.transferred = region.host;
  copyBytes(region.witness.get(), region.storage.begin.pointer(), region.storage.size());
  if (instrumented) accesses_.copiedIn(region, region.host);
  forEachWord(region.host, [&](HostAddress word) {
    if (!looksLikeAddress(word) && !looksLikeAddress(region.onDevice(word))) return;
    std::memset(region.witnessOf(word), fillByte, sizeof(void *));
    if (instrumented) states.fill(region.onDevice(HostRange::of(word, sizeof(void *))), state::deviceNewest);
  });
}

void Contents::beforeCopyOut(Region &region, HostRange range, HostAddress to, const Where &where) {
  if (region.ranStale && !region.readStale && to == range.begin) checkLostWrites(region, range, where);
  if (!instrumented && region.mayHoldFill) checkFill(region, range, to, where);
}

void Contents::checkLostWrites(Region &region, HostRange range, const Where &where) {
  const Part &part = region.partAt(range.begin);
  HostRange lost;
  for (HostRange run; !(run = nextStaleRun(region, range)).empty(); range.begin = std::min(run.end, range.end)) {
    const HostRange numbers = numbersUnchangedOnDevice(region, part, run);
    if (numbers.empty() || (instrumented && states.all(region.onDevice(numbers), {0xff, state::deviceNewest})))
      continue;
    lost = lost.empty() ? numbers : lost.hull(numbers);
  }
  if (lost.empty()) return;
  findings_.note(Sighting::in(region, Kind::StaleOnDevice, &where, lost), [&](Wording wording) {
    describeStaleOnDevice(wording, region);
    wording.says("a transfer overwrites the host's changes to {0} with the device's older values")
        .step("launched", region.lastKernel->place)
        .at("copied back", where.place);
  });
}

void Contents::checkFill(const Region &region, HostRange range, HostAddress to, const Where &where) {
  HostRange rest = region.onDevice(range), unwritten;
  const bool whole = isAll(rest, fillByte);
  if (!whole && nextFillRun(rest, shortestFillRun).empty()) return;
  if (whole && range.size() < shortestFillRun) return;
  const Part &part = region.partAt(range.begin);
  const std::size_t elementBytes = part.label->shape().elementBytes;
  const std::size_t least = whole ? 1 : elementBytes ? std::max(elementBytes, shortestFillRun) : fillRunOfUnknownType;

  for (HostRange run; !(run = nextFillRun(rest, least)).empty(); rest.begin = run.end) {
    const HostRange target = HostRange::of(to + (region.onHost(run.begin) - range.begin), run.size());
    // A buffer that a kernel fills in part does no harm where the host had nothing either.
    if ((!whole && isBlank(target)) || isAll(target, fillByte)) continue;
    unwritten = unwritten.empty() ? run : unwritten.hull(run);
  }
  if (unwritten.empty() || region.readUnwritten) return;
  findings_.note(Sighting::in(region, Kind::Uninitialised, &where, region.onHost(unwritten)), [&](Wording wording) {
    describeUninitialised(wording, region);
    wording.says("a transfer overwrites the host's {0} with device bytes that nothing has written")
        .at("copied back", where.place);
  });
}

void Contents::beforeKernel(const Kernel &kernel, bool thorough, bool alone) {
  const bool watches = thorough && alone && !instrumented;
  for (const auto &region : kernel.regions) {
    if (!region->inspected) continue;
    if (watches && region->mayHoldFill && spans_.size() < mostSpans) suspectUnwritten(*region);
    if (!thorough && region->host.size() > alwaysCompared) continue;
    HostRange run = nextStaleRun(*region, region->host);
    if (run.empty()) continue;
    const bool isNews = !std::exchange(region->ranStale, true);
    if (!instrumented && alone && (thorough || isNews) && spans_.size() < mostSpans) suspectStale(*region, run.begin);
    for (; instrumented && !run.empty(); run = nextStaleRun(*region, {run.end, region->host.end})) {
      const Part &part = region->partAt(run.begin);
      accesses_.hostChangedUnseen(*region, run = wholeElements(part, run, scalarBytesOf(part)));
    }
  }
  if (watches && !kernel.mayUseHostMemory)
    for (const Part &pointer : kernel.absent) suspectHostMemory(pointer);
  if (!spans_.empty() || !snapshots_.empty()) {
    watching_ = &kernel;
    if (!spans_.empty() && !watch::start(spans_)) abandonWatch();
  }
}

void Contents::suspectStale(Region &region, HostAddress first) {
  const Part &part = region.partAt(first);
  const std::size_t elementBytes = std::max<std::size_t>(scalarBytesOf(part), 1);
  first = wholeElements(part, HostRange::of(first, 1), elementBytes).begin;
  const HostRange range =
      withinOwnPages(region.onDevice(HostRange::of(first, mostBytesInSpan).intersection(region.host)));
  std::vector<bool> suspect(range.size());
  HostRange rest = region.onHost(range);
  std::size_t used = 0;
  for (HostRange run; !(run = nextStaleRun(region, rest)).empty(); rest.begin = std::min(run.end, rest.end)) {
    run = wholeElements(part, run, elementBytes);
    const HostRange onDevice = region.onDevice(run).intersection(range);
    if (numbersUnchangedOnDevice(region, part, run).empty()) continue;
    std::fill_n(suspect.begin() + (onDevice.begin - range.begin), onDevice.size(), true);
    used = onDevice.end - range.begin;
  }
  if (used == 0) return;
  suspect.resize(used);
  spans_.push_back({HostRange::of(range.begin, used), std::move(suspect)});
  suspicions_.push_back({Kind::StaleOnDevice, region.shared_from_this()});
}

// Only in arrays of numbers: code may load a struct's unwritten bytes to change a bit-field or to copy it whole.
void Contents::suspectUnwritten(Region &region) {
  const HostRange first = nextFillRun(inProcess(region.storage), shortestFillRun);
  if (first.empty()) return;
  const Part &part = region.partAt(region.onHost(first.begin));
  const std::size_t elementBytes = scalarBytesOf(part);
  const HostRange near = HostRange::of(first.begin, watch::pageBytes);
  if (elementBytes < shortestFillRun || !near.overlaps(region.onDevice(part.range))) return;
  const HostRange range = withinOwnPages(near.intersection(region.onDevice(part.range)));
  std::vector<bool> suspect(range.size());
  for (HostAddress at = range.begin; at + elementBytes <= range.end; at = at + 1)
    suspect[at - range.begin] =
        (region.onHost(at) - part.range.begin) % elementBytes == 0 && isAll(HostRange::of(at, elementBytes), fillByte);
  if (range.empty()) return;
  spans_.push_back({range, std::move(suspect)});
  suspicions_.push_back({Kind::Uninitialised, region.shared_from_this()});
}

void Contents::suspectHostMemory(const Part &pointer) {
  const auto [isHosts, extent] = unmapped_.judge(pointer.origin);
  if (!isHosts || spans_.size() + snapshots_.size() >= mostSpans) return;
  // Further up a stack are variables that the runtime's own callers may change.
  const std::size_t reach = Stack::containing(pointer.origin) ? 1 : mostBytesInSpan;
  const HostRange range = HostRange::of(pointer.origin, reach).intersection(extent);
  snapshots_.push_back({range.begin, {bytesAt(range.begin), bytesAt(range.end)}});
  if (!heap::find(pointer.origin)) return;
  if (const HostRange pages = withinOwnPages({pointer.origin, extent.end}); !pages.empty()) {
    spans_.push_back({pages});
    suspicions_.push_back({Kind::Unmapped});
  }
}

void Contents::afterKernel(const Kernel &kernel) {
  if (watching_ == &kernel) {
    watch::stop();
    for (std::size_t index = 0; index < spans_.size(); ++index)
      if (spans_[index].touched) reportTouch(spans_[index], suspicions_[index]);
    for (const auto &[begin, bytes] : snapshots_) {
      const auto touchedHere = [&](const watch::Span &span) {
        return span.touched && span.suspect.empty() && unmapped_.judge(span.touched).extent.contains(begin);
      };
      const std::size_t first = std::mismatch(bytes.begin(), bytes.end(), bytesAt(begin)).first - bytes.begin();
      if (first == bytes.size() || std::ranges::any_of(spans_, touchedHere)) continue;
      std::size_t end = bytes.size();
      while (end > first + 1 && bytes[end - 1] == bytesAt(begin)[end - 1]) --end;
      unmapped_.report({begin + first, begin + end}, true, {}, false);
    }
    abandonWatch();
  }
  for (const auto &region : kernel.regions) checkGuards(*region, *kernel.where);
}

void Contents::reportTouch(const watch::Span &span, const Suspicion &suspicion) {
  if (!span.byLauncher && !isImageCode(span.code)) return;
  // The optimiser leaves some loads without a line; the instruction that uses the value has it.
  constexpr std::size_t reach = 32;
  HostAddress code = span.code;
  Place place = debuginfo::placeOfCall(code);
  while (!place.known() && !place.file.empty() && code - span.code < reach)
    place = debuginfo::placeOfCall(code = code + 1);
  if (suspicion.kind == Kind::Unmapped)
    return unmapped_.report(HostRange::of(span.touched, 1), span.byStore, place.known() ? code : HostAddress(), false);

  Region &region = *suspicion.region;

  const HostAddress touched = region.onHost(span.touched);
  const Part &part = region.partAt(touched);
  const HostRange element = wholeElements(part, HostRange::of(touched, 1), scalarBytesOf(part));
  // Such a load of a lone variable may be the optimiser's own idea, and one in a library is part of a copy.
  if (suspicion.kind == Kind::Uninitialised && (!place.known() || (code != span.code && element == part.range))) return;
  (suspicion.kind == Kind::Uninitialised ? region.readUnwritten : region.readStale) = true;
  findings_.note(Sighting::in(region, suspicion.kind, span.code.pointer(), element), [&](Wording wording) {
    (suspicion.kind == Kind::Uninitialised ? describeUninitialised : describeStaleOnDevice)(wording, region);
    if (place.known())
      wording.at("read", place, "the first such read");
    else
      wording.at("launched", watching_->where->place);
  });
}

void Contents::abandonWatch() {
  if (!std::exchange(watching_, nullptr)) return;
  watch::stop();
  spans_.clear();
  suspicions_.clear();
  snapshots_.clear();
}

} // namespace ferry::check
