#include "check/accesses.h"

#include "check/heap.h"
#include "support/analysis.h"
#include "support/code_place.h"
#include "support/copy_bytes.h"

#include <cstring>

namespace ferry::check {
namespace {

// The host's bytes as they were when a device made them stale.
constinit SparseBytes::Chunks hostWitnessChunks{};
constexpr SparseBytes hostWitness(hostWitnessChunks);

constexpr shadow::Test nothingToLoad{shadow::loadAlert, 0};

bool is(HostRange range, std::uint8_t state) { return states.all(range, {0xff, state}); }

bool holdsFill(HostRange range) {
  return std::all_of(bytesAt(range.begin), bytesAt(range.end), [](std::uint8_t byte) { return byte == fillByte; });
}

bool equal(const void *left, HostRange right) { return std::memcmp(left, right.begin.pointer(), right.size()) == 0; }

HostAddress valueOfWordAt(HostAddress byte) {
  return HostAddress(*static_cast<void **>(HostAddress(byte.bits() & -sizeof(void *)).pointer()));
}

// A program that copies a structure by hand aims the device's pointers itself. The host has no use for their values.
bool isInDevicePointer(HostAddress deviceByte) {
  const HostAddress value = valueOfWordAt(deviceByte);
  return value.bits() >> 47 == 0 && (states.get(value) & shadow::onDevice) != 0;
}

unsigned numberOfWriter(Region &region, HostAddress code) {
  const std::size_t index = std::ranges::find(region.writers, code) - region.writers.begin();
  if (index == state::mostWriters || !code) return 0;
  if (index == region.writers.size()) region.writers.push_back(code);
  return index + 1;
}

void describeWriter(Wording &wording, const Region &region, std::uint8_t state) {
  const unsigned writer = state::writerOf(state);
  if (writer != 0 && writer <= region.writers.size())
    wording.step("written", placeOfReturnAddress(region.writers[writer - 1]));
}

HostRange withGuards(const Region &region) {
  const std::size_t margin = region.guarded() ? Analysis::guardBytes : 0;
  return {inProcess(region.storage.begin) + -margin, inProcess(region.storage.end) + margin};
}

void makeDeviceStale(Region &region, HostRange host, unsigned writer) {
  region.needWitness();
  forEachRun(region.onDevice(host), [&](HostRange run, std::uint8_t state) {
    if (state != state::deviceInStep && state != state::deviceNewest) return;
    copyBytes(region.witnessOf(region.onHost(run.begin)), run.begin.pointer(), run.size());
    states.fill(run, state::deviceStale(writer));
  });
}

} // namespace

void Accesses::regionMade(Region &region) {
  const HostRange storage = inProcess(region.storage);
  if (region.use == Region::Use::Associated) return;
  if (region.guarded()) {
    states.fill({withGuards(region).begin, storage.begin}, state::deviceOutside);
    states.fill({storage.end, withGuards(region).end}, state::deviceOutside);
    heap::watch(storage.begin);
  }
  states.fill(storage, region.mayHoldFill ? state::deviceUnwritten : state::deviceNewest);
}

void Accesses::regionGone(Region &region) {
  if (region.mirrored() && !region.hostGone) {
    // Other devices may still rely on the host's alerts.
    const std::uint8_t calm = regions_.mirroring(region.host).size() > 1 ? state::hostInStep : state::hostNewest;
    bool lost = false;
    forEachRun(region.host, [&](HostRange run, std::uint8_t state) {
      if (state == state::hostInStep) states.fill(run, calm);
      if (!state::isStale(state)) return;
      forEachRun(region.onDevice(run), [&](HostRange written, std::uint8_t onDevice) {
        if (onDevice != state::deviceNewest) return;
        const HostRange host = region.onHost(written);
        if (equal(host.begin.pointer(), written)) return states.fill(host, calm);
        lost = true;
        for (std::size_t offset = 0; offset < host.size(); ++offset)
          if (bytesAt(host.begin)[offset] == bytesAt(written.begin)[offset] ||
              isInDevicePointer(written.begin + offset))
            states[host.begin + offset] = state::hostEqual;
      });
    });
    if (lost) leaveTrace({region.host, region.shared_from_this(), region.host.begin});
  }
  if (region.use != Region::Use::Associated)
    states.fill(inProcess(region.storage), region.guarded() ? state::deviceOutside : 0);
}

void Accesses::copiedIn(Region &region, HostRange range) {
  states.fill(region.onDevice(range), region.mirrored() ? state::deviceInStep : state::deviceNewest);
  forEachRun(range, [&](HostRange run, std::uint8_t state) {
    if (state == state::hostUnwritten && holdsFill(run))
      states.fill(region.onDevice(run), state::deviceUnwritten);
    else if (region.mirrored() && state != state::hostInStep)
      states.fill(run, state::hostInStep);
  });
}

void Accesses::copiedOut(Region &region, HostRange range, HostAddress to, const Where &where) {
  const HostRange target = HostRange::of(to, range.size());
  const bool paired = region.mirrored() && to == range.begin;
  hostStore(target, where.returnAddress, paired ? &region : nullptr);
  if (paired) states.fill(target, state::hostInStep);
  bool unwritten = false;
  forEachRun(region.onDevice(range), [&](HostRange run, std::uint8_t state) {
    if (state == state::deviceUnwritten) {
      // A library may have written some of it, which the values show at a load.
      states.fill(HostRange::of(to + (region.onHost(run.begin) - range.begin), run.size()), state::hostUnwritten);
      unwritten = true;
    } else if (paired) {
      states.fill(run, state::deviceInStep);
    }
  });
  if (!unwritten) return;
  heap::watch(to);
  leaveTrace(
      {paired ? region.host : target, region.shared_from_this(), paired ? region.host.begin : range.begin, &where});
}

void Accesses::hostChangedUnseen(Region &region, HostRange range) {
  forEachRun(region.onDevice(range), [&](HostRange run, std::uint8_t state) {
    if (state == state::deviceInStep) states.fill(run, state::deviceStale(0));
  });
}

void Accesses::forget(HostRange range) {
  states.fill(range, 0);
  eraseTraces(range);
}

void Accesses::eraseTraces(HostRange range) {
  auto trace = traces_.upper_bound(range.begin);
  while (trace != traces_.end() && trace->second.range.overlaps(range)) trace = traces_.erase(trace);
}

void Accesses::leaveTrace(Trace trace) {
  eraseTraces(trace.range);
  traces_.emplace(trace.range.end, std::move(trace));
}

const Accesses::Trace *Accesses::traceAt(HostAddress address) const {
  const auto found = traces_.upper_bound(address);
  return found != traces_.end() && found->second.range.contains(address) ? &found->second : nullptr;
}

void Accesses::hostStore(HostRange range, HostAddress code, const Region *except) {
  for (Region *region : regions_.mirroring(range))
    if (region != except && region->inspected && !region->hostGone)
      makeDeviceStale(*region, range.intersection(region->host), numberOfWriter(*region, code));
  states.fill(range, state::hostNewest);
}

// Two pointers agree if they lead to the two copies of one thing.
bool Accesses::agree(const Region &region, HostRange host) const {
  if (equal(host.begin.pointer(), region.onDevice(host))) return true;
  if (host.size() != sizeof(void *) || !isInDevicePointer(region.onDevice(host.begin))) return false;
  const HostAddress value = valueOfWordAt(region.onDevice(host.begin));
  const Region *pointee = regions_.inspectedAt(value);
  return !pointee || !pointee->mirrored() || pointee->onHost(value) == valueOfWordAt(host.begin);
}

void Accesses::hostLoad(HostRange range, HostAddress code) {
  if (states.all(range, nothingToLoad)) return;
  if (is(range, state::hostUnwritten))
    checkUnwrittenOnHost(range, code);
  else
    checkStaleOnHost(range, code);
}

// A load of which only some bytes are unwritten may be that of a struct with its padding.
void Accesses::checkUnwrittenOnHost(HostRange range, HostAddress code) {
  const Trace *trace = traceAt(range.begin);
  if (!trace || !holdsFill(range)) return hostStore(range, {});
  const Region &region = *trace->region;
  const HostRange source = HostRange::of(trace->source + (range.begin - trace->range.begin), range.size());
  findings_.note(Sighting::in(region, Kind::Uninitialised, code.pointer(), source), [&](Wording wording) {
    describeUninitialised(wording, region);
    if (trace->copiedAt) wording.step("copied back", trace->copiedAt->place);
    wording.says("the host reads bytes of {0} that came from the device, where nothing had written them")
        .at("read", debuginfo::placeOfOwnCode(code));
  });
}

void Accesses::checkStaleOnHost(HostRange range, HostAddress code) {
  const auto mirrors = regions_.mirroring(range);
  const Region *culprit = nullptr;
  std::uint8_t culpritsState = 0;
  bool writtenUnseen = false, stillMapped = false;
  HostRange stale;
  forEachRun(range, [&](HostRange run, std::uint8_t state) {
    if (!state::isStale(state) && state != state::hostEqual) return;
    for (HostAddress byte = run.begin; byte < run.end && !writtenUnseen; byte = byte + 1)
      writtenUnseen = hostWitness.get(byte) != *bytesAt(byte);
    const auto *writer = std::ranges::find_if(mirrors, [&](const Region *each) {
      return each->inspected && each->host.contains(run.begin) &&
             states.get(each->onDevice(run.begin)) == state::deviceNewest;
    });
    const Trace *trace = traceAt(run.begin);
    const bool mapped = writer != mirrors.end();
    const Region *region = mapped ? *writer : trace ? trace->region.get() : nullptr;
    if (!region || !region->host.overlaps(run)) return;
    run = run.intersection(region->host);
    stale = stale.empty() ? run : stale.hull(run);
    if (culprit || (mapped ? agree(*region, run) : state == state::hostEqual)) return;
    culprit = region;
    culpritsState = state;
    stillMapped = mapped;
  });
  if (writtenUnseen) return states.fill(stale.empty() ? range : stale, state::hostInStep);
  if (!culprit) return;

  findings_.note(Sighting::in(*culprit, Kind::StaleOnHost, code.pointer(), stale), [&](Wording wording) {
    wording
        .says(stillMapped ? "the host reads {0}, which the device has changed since the last transfer"
                          : "the host reads {0}, whose changes on the device were never copied back")
        .origin(*culprit);
    describeWriter(wording, *culprit, culpritsState);
    wording.at("read", debuginfo::placeOfOwnCode(code));
    if (stillMapped)
      wording.fix("add 'target update from({1})' before the read", "add 'update self({1})' before the read");
    else
      wording.fix("use map(tofrom: {1}) or map(from: {1}) where its mapping ends",
                  "use copy({1}) or copyout({1}) where its mapping ends");
  });
}

bool Accesses::isWithinStorage(HostRange range) const {
  const Region *region = regions_.inspectedAt(range.begin);
  return region && inProcess(region->storage).contains(range);
}

bool Accesses::checkBounds(HostRange range, HostAddress code, bool isStore) {
  std::optional<HostRange> outside;
  forEachRun(range, [&](HostRange run, std::uint8_t state) {
    if (!outside && state == state::deviceOutside) outside = run;
  });
  Region *region = outside ? regions_.inspectedAt(outside->begin, Analysis::guardBytes) : nullptr;
  // Far from any storage, only the nearest that is left can be named.
  if (outside && !region) region = regions_.inspectedAt(outside->begin, shadow::chunkBytes);
  if (region) region->overrunSeen |= isStore;
  if (region)
    findings_.note(Sighting::in(*region, Kind::OutOfBounds, code.pointer(), region->onHost(*outside)),
                   [&](Wording wording) {
                     describeOutOfBounds(wording, *region, isStore ? "a kernel writes" : "a kernel reads");
                     wording.at(isStore ? "written" : "read", debuginfo::placeOfOwnCode(code));
                   });
  return !outside;
}

void Accesses::deviceLoad(HostRange range, HostAddress code) {
  Region *region = checkBounds(range, code, false) ? regions_.inspectedAt(range.begin) : nullptr;
  if (!region) return;
  range = range.intersection(inProcess(region->storage));

  if (is(range, state::deviceUnwritten)) {
    if (!holdsFill(range)) return DeviceStore{region}.note(range);
    return findings_.note(Sighting::in(*region, Kind::Uninitialised, code.pointer(), region->onHost(range)),
                          [&](Wording wording) {
                            describeUninitialised(wording, *region);
                            wording.at("read", debuginfo::placeOfOwnCode(code));
                          });
  }

  if (!region->witness || region->hostGone) return;
  forEachRun(range, [&](HostRange run, std::uint8_t state) {
    if (!state::isStale(state)) return;
    const HostRange host = region->onHost(run);
    if (!equal(region->witnessOf(host.begin), run)) return DeviceStore{region}.note(run);
    if (agree(*region, host)) return;
    region->readStale = true;
    findings_.note(Sighting::in(*region, Kind::StaleOnDevice, code.pointer(), host), [&](Wording wording) {
      describeStaleOnDevice(wording, *region);
      describeWriter(wording, *region, state);
      wording.at("read", debuginfo::placeOfOwnCode(code));
    });
  });
}

Accesses::DeviceStore Accesses::deviceStore(HostRange range, HostAddress code) {
  const bool within = !code || checkBounds(range, code, true);
  Region *region = regions_.inspectedAt(range.begin);
  if (!region) return {};
  const DeviceStore store{region, region->mirrored() ? numberOfWriter(*region, code) : 0};
  store.note(range.intersection(inProcess(region->storage)));
  // Part of a routine's storage may belong to an association.
  return within && (region->use != Region::Use::Routine || !regions_.hasAssociations(region->device)) ? store
                                                                                                      : DeviceStore();
}

void Accesses::DeviceStore::note(HostRange range) const {
  forEachRun(range, [&](HostRange run, std::uint8_t state) {
    if (state == state::deviceNewest) return;
    states.fill(run, state::deviceNewest);
    if (!region->mirrored() || region->hostGone) return;
    const HostRange host = region->onHost(run);
    hostWitness.copyFrom(host, host.begin.pointer());
    states.fill(host, state::hostStale(writer));
  });
}

} // namespace ferry::check
