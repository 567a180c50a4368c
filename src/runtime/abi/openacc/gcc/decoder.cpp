// How GCC spells clauses, with `p` a C pointer, `a` an allocatable and `x` a dummy argument:
//
//   copy(p[2:n])        ToFrom p+2
//   copy(s.n, s.p[:n])  Struct s, ToFrom s.n, Alloc s.p, ToFrom *s.p, Attach s.p
//   copy(x)             ToFrom x, Pointer to x
//   copy(a)             ToFrom a(:), Descriptor a, Pointer a%data
//   copy(v%a)           Struct v, Descriptor v%a, ToFrom v%a(:), Attach v%a%data
//     in GCC 12         Struct v, Alloc v%a, ToFrom v%a(:), Descriptor v%a, Attach v%a%data
//   firstprivate(n)     To n; the region copies it again
//
// Every region is given anew the descriptors and pointers through which it reaches Fortran's arrays. They are its
// private copies. As entries they would outlive the stack frames that they are in, and hold old bounds.
#include "abi/openacc/gcc/decoder.h"

#include "abi/openacc/gcc/descriptor.h"
#include "abi/openacc/gcc/pointer_words.h"
#include "abi/openacc/gcc/unlisted_globals.h"
#include "mapping/mapping_errors.h"
#include "observe/events.h"
#include "support/report.h"

#include <algorithm>

namespace ferry::acc::gcc {
namespace {

using Rule = PointerLink::Rule;

bool isAttachment(Kind kind) {
  return kind == Kind::Attach || kind == Kind::AttachZeroLength || kind == Kind::Detach || kind == Kind::ForceDetach;
}

bool isStruct(Kind kind) { return kind == Kind::Struct || kind == Kind::UnorderedStruct; }

bool isPointer(Kind kind) {
  return kind == Kind::Pointer || kind == Kind::PointerToZeroLength || kind == Kind::AlwaysPointer;
}

const char *nameOf(Kind kind) {
  switch (kind) {
  case Kind::Alloc:
  case Kind::ForceAlloc:
  case Kind::DeviceResident: return "create";
  case Kind::To:
  case Kind::ForceTo:
  case Kind::AlwaysTo: return "copyin";
  case Kind::From:
  case Kind::ForceFrom:
  case Kind::AlwaysFrom: return "copyout";
  case Kind::ToFrom:
  case Kind::ForceToFrom:
  case Kind::AlwaysToFrom: return "copy";
  case Kind::Present: return "present";
  case Kind::NoCreate: return "no_create";
  case Kind::Release:
  case Kind::Delete:
  case Kind::DeleteZeroLength: return "delete";
  case Kind::DevicePointer: return "deviceptr";
  case Kind::Link: return "link";
  case Kind::FirstPrivate:
  case Kind::FirstPrivateValue: return "firstprivate";
  case Kind::UseDevice:
  case Kind::UseDeviceIfPresent: return "use_device";
  case Kind::ZeroLength: return "section";
  case Kind::Struct:
  case Kind::UnorderedStruct: return "struct";
  case Kind::Descriptor: return "descriptor";
  case Kind::Attach:
  case Kind::AttachZeroLength: return "attach";
  case Kind::Detach:
  case Kind::ForceDetach: return "detach";
  default: return "pointer";
  }
}

void warnIfEntryStart(const Construct &construct, DataEnvironment &environment, HostAddress value) {
  static constinit std::atomic<bool> warned = false;
  const std::optional<Entry> entry = environment.find(HostRange::of(value, 0));
  if (entry && entry->host.begin == value && !warned.exchange(true))
    report(Severity::Warning, construct.site,
           fmt::format("this region is given the host's address of {}\n"
                       "if that is a pointer, name its data in a clause such as 'present(p[:n])', or build with -pie",
                       describeOrigin(*entry)));
}

[[gnu::cold]] void announce(const Construct &construct, const Clauses &clauses) {
  std::vector<observe::Clause> read;
  read.reserve(clauses.count);
  for (size_t index = 0; index < clauses.count; ++index) {
    const Kind kind = clauses.kind(index);
    const size_t bytes = isPointer(kind) || isAttachment(kind) ? sizeof(void *)
                         : isStruct(kind)                      ? 0
                                                               : clauses.range(index).size();
    read.push_back({nameOf(kind), Name(), clauses.address(index), clauses.address(index),
                    static_cast<std::int64_t>(bytes), clauses.kinds[index], kind == Kind::ForceToFrom});
  }
  observe::emit(observe::ClausesRead{construct, read});
}

} // namespace

void Decoder::decode() {
  if (observe::listeningToClauses()) announce(job_.construct(), clauses_);
  if (directive_ == Directive::Data) declareModuleArrays();
  if (isCompute() || directive_ == Directive::Data) {
    const auto *words = reinterpret_cast<const std::uintptr_t *>(clauses_.addresses);
    list_.words.assign(words, words + clauses_.count);
  }
  // An absent optional argument and an unallocated array have a null address.
  for (size_t index = 0; index < clauses_.count; ++index) {
    if (clauses_.addresses[index])
      decodeAt(index);
    else
      lastData_ = noIndex;
  }
  if (!isCompute()) return;
  for (size_t index = 0; index < clauses_.count; ++index)
    if (const Kind kind = clauses_.kind(index); kind == Kind::To || kind == Kind::ForceToFrom) followIfPointer(index);
}

// The region gets the data that its own clauses name through those. A word with such an address is meant as a number.
inline void Decoder::followIfPointer(size_t index) {
  const HostAddress value = clauses_.addresses[index] ? readIfAddressLike(clauses_.range(index)) : HostAddress();
  const auto namesIt = [&](const MapItem &item) { return item.range.contains(value) || item.range.begin == value; };
  const auto linksIt = [&](const PointerLink &link) { return link.pointer == clauses_.address(index); };
  if (!value || std::ranges::any_of(list_.items, namesIt) || std::ranges::any_of(list_.links, linksIt)) return;
  if (couldBeCount(value))
    warnIfEntryStart(job_.construct(), accelerator_.device().environment, value);
  else
    list_.links.push_back(
        {.pointer = clauses_.address(index), .pointee = value, .value = value, .rule = Rule::Counted});
}

inline void Decoder::decodeAt(size_t index) {
  // In `update`, the plain kinds are those with `if_present`.
  const MapFlags required = directive_ == Directive::Update ? Map::Present : MapFlags();
  const MapFlags finalizes = directive_ == Directive::ExitData ? Map::Delete : MapFlags();
  switch (const Kind kind = clauses_.kind(index)) {
  case Kind::Alloc:
  case Kind::ForceAlloc:
  case Kind::DeviceResident:
  case Kind::Release:
  case Kind::ZeroLength:
  case Kind::DeleteZeroLength: return addData(index, {});
  case Kind::To: return addData(index, Map::To);
  case Kind::From: return addData(index, Map::From);
  case Kind::ToFrom: return addData(index, Map::To | Map::From);
  case Kind::ForceTo: return addData(index, required | Map::To);
  case Kind::ForceFrom: return addData(index, required | finalizes | Map::From);
  case Kind::ForceToFrom: implicitScalars_.push_back(clauses_.range(index)); return addData(index, Map::To | Map::From);
  case Kind::AlwaysTo: return addData(index, Map::Always | Map::To);
  case Kind::AlwaysFrom: return addData(index, Map::Always | Map::From);
  case Kind::AlwaysToFrom: return addData(index, Map::Always | Map::To | Map::From);
  case Kind::Present: return addData(index, Map::Present);
  case Kind::NoCreate: return addData(index, Map::NoCreate);
  case Kind::Delete: return addData(index, Map::Delete);

  case Kind::UseDevice:
  case Kind::UseDeviceIfPresent:
    list_.add({HostRange::of(clauses_.address(index), 0), clauses_.address(index), Name(),
               kind == Kind::UseDevice ? Map::Lookup | Map::Present : Map::Lookup, static_cast<std::uint32_t>(index)});
    return;
  case Kind::DevicePointer: return addDevicePointer(index, devicePointerAt(clauses_, index));
  case Kind::FirstPrivate: addPrivate(index, clauses_.range(index)); return;
  case Kind::FirstPrivateValue:
  case Kind::Link: return;

  case Kind::Struct:
  case Kind::UnorderedStruct: return addStruct(index);
  case Kind::Descriptor: return addDescriptor(index);
  case Kind::Pointer:
  case Kind::PointerToZeroLength:
  case Kind::AlwaysPointer: return addPointer(index);
  case Kind::Attach:
  case Kind::AttachZeroLength:
  case Kind::Detach: return addAttachment(index, Rule::Counted);
  case Kind::ForceDetach: return addAttachment(index, Rule::DetachAll);
  }
  fail(Error::Kind::Program, "clause {} of this directive has the map kind {}, which GCC 16 does not use for OpenACC",
       index + 1, static_cast<int>(clauses_.kind(index)));
}

inline void Decoder::addData(size_t index, MapFlags flags) {
  const HostRange range = clauses_.range(index);
  lastData_ = noIndex;
  if (range.empty()) {
    // A region's pointer follows the data that it points into, if any is mapped.
    if (!isCompute()) return;
    flags = {};
  }
  if (!devicePointers_.empty() && addIfDevicePointer(index)) return;
  if (flags.any(Map::Present) && accelerator_.hasUnlisted()) [[unlikely]]
    flags = allowForUnlistedGlobal(accelerator_, job_.construct(), range, descriptorOf(index), flags);
  if (isDynamic()) {
    const bool movesNothing = !flags.any(Map::To | Map::From);
    if (movesNothing && onlyHoldsPointer(index)) return;
    if (!movesNothing || index >= membersEnd_ || !isFollowedByAttachment(index)) flags |= Map::Own;
  }
  lastData_ = list_.add({range, range.begin, Name(), flags | hold(), wordOf(index)});
}

// Empty unless the data is a whole variable that has a descriptor.
HostRange Decoder::descriptorOf(size_t data) const {
  const bool hasOne = data + 2 < clauses_.count && clauses_.kind(data + 1) == Kind::Descriptor &&
                      isPointer(clauses_.kind(data + 2)) && clauses_.addresses[data + 1];
  return hasOne ? clauses_.range(data + 1) : HostRange();
}

// Only the data region around a main program has this kind, for the declared arrays of the modules that it uses.
void Decoder::declareModuleArrays() {
  for (size_t index = 0; index < clauses_.count; ++index) {
    if (clauses_.kind(index) != Kind::ForceAlloc) continue;
    if (const HostRange descriptor = descriptorOf(index); accelerator_.mayBeUnlisted(descriptor.begin))
      accelerator_.declareUnlisted(job_.construct(), descriptor);
  }
}

// GCC forgets a data region's `deviceptr` clauses in the compute constructs inside it.
bool Decoder::addIfDevicePointer(size_t index) {
  const HostRange range = clauses_.range(index);
  const auto found = std::ranges::find_if(devicePointers_, [&](auto &each) { return each.range.contains(range); });
  if (found == devicePointers_.end() || range.empty()) return false;
  addDevicePointer(index, *found);
  return true;
}

DevicePointer Decoder::devicePointerAt(const Clauses &clauses, size_t index) {
  const size_t next = index + 1;
  const bool isArray = clauses.sizes[index] != sizeof(void *) ||
                       (next < clauses.count && clauses.kind(next) == Kind::Pointer && clauses.addresses[next] &&
                        readPointer(clauses.address(next)) == clauses.address(index));
  return {clauses.range(index), !isArray};
}

void Decoder::addDevicePointer(size_t index, DevicePointer pointer) {
  lastData_ = noIndex;
  if (isCompute() && pointer.isVariable) addPrivate(index, pointer.range);
}

// The members share one entry, since the region finds them through the struct's address.
void Decoder::addStruct(size_t index) {
  membersEnd_ = std::min(index + 1 + clauses_.sizes[index], clauses_.count);
  if (directive_ == Directive::ExitData || directive_ == Directive::Update || index + 1 == membersEnd_) return;
  std::optional<HostRange> hull;
  structHasData_ = false;
  for (size_t member = index + 1; member < membersEnd_; ++member) {
    const HostRange range = clauses_.range(member);
    if (range.empty() || !range.begin || clauses_.kind(member) == Kind::NoCreate) continue;
    hull = hull.value_or(range).hull(range);
    const bool mayHoldPointer = clauses_.kind(member) == Kind::Alloc || clauses_.kind(member) == Kind::Descriptor;
    structHasData_ |= !mayHoldPointer || !isFollowedByAttachment(member);
  }
  if (isDynamic() && !structHasData_) return;
  list_.add({hull.value_or(HostRange::of(clauses_.address(index + 1), 0)), clauses_.address(index), Name(),
             hold() | Map::Frame, wordOf(index)});
}

bool Decoder::isFollowedByAttachment(size_t index) const {
  for (size_t later = index + 1; later < clauses_.count; ++later) {
    if (!isAttachment(clauses_.kind(later)) || clauses_.addresses[later] != clauses_.addresses[index]) continue;
    // The pointee's own clause stands before the attachment.
    if (later > index + 1 && linkAt(later).bytes == clauses_.sizes[index]) return true;
  }
  return false;
}

// For `enter data copyin(s.p[:n])` GCC adds `create(s.p)`, and `delete(s.p)` on exit. OpenACC does not count those
// on `s`, and programs rely on that when they enter members together and take them out one by one.
bool Decoder::onlyHoldsPointer(size_t index) {
  if (directive_ == Directive::EnterData && (index >= membersEnd_ || structHasData_)) return false;
  const HostRange range = clauses_.range(index);
  if (!isFollowedByAttachment(index) || std::ranges::contains(holdersDropped_, range.begin)) return false;
  // A struct of one pointer cannot be told from that pointer, so it is counted both ways.
  const std::optional<Entry> entry = accelerator_.device().environment.find(range);
  if (entry && entry->host == range) return false;
  holdersDropped_.push_back(range.begin);
  return true;
}

void Decoder::addDescriptor(size_t index) {
  if (index < membersEnd_ && directive_ != Directive::Update) return addData(index, {});
  const bool isMember = index + 1 < clauses_.count && isAttachment(clauses_.kind(index + 1));
  if (isCompute() && !isMember) addPrivate(index, clauses_.range(index));
}

PointerLink Decoder::linkAt(size_t index) const {
  const HostAddress pointer = clauses_.address(index), value = readPointer(pointer);
  PointerLink link{.pointer = pointer, .pointee = value ? value + clauses_.sizes[index] : value, .value = value};
  link.bytes = static_cast<std::uint32_t>(bytesOfPointer(index));
  return link;
}

// Those of its descriptor, if it has one. A member's may stand anywhere before it, and has no kind of its own on exit.
size_t Decoder::bytesOfPointer(size_t index) const {
  const size_t first = isAttachment(clauses_.kind(index)) || index == 0 ? 0 : index - 1;
  for (size_t holder = index; holder-- > first;) {
    if (clauses_.addresses[holder] != clauses_.addresses[index]) continue;
    const Kind kind = clauses_.kind(holder);
    const size_t bytes = clauses_.sizes[holder];
    if (kind == Kind::Descriptor) return bytes;
    if (kind != Kind::Release && kind != Kind::Delete) continue;
    if (bytes == sizeof(void *) || Descriptor::fills(clauses_.range(holder))) return bytes;
  }
  return sizeof(void *);
}

void Decoder::addPointer(size_t index) {
  if (directive_ == Directive::Update) return;
  PointerLink link = linkAt(index);
  const bool inDescriptor = link.bytes > sizeof(void *);
  const MapItem *data = lastData_ == noIndex ? nullptr : &list_.items[lastData_];
  noteBase(link);

  // The table has the pointer itself if it is a declared global, or a member that was passed as an argument.
  if (accelerator_.access().globals() || (inDescriptor && !isCompute())) {
    link.rule = data && data->flags.any(Map::Delete) ? Rule::DetachAll : Rule::Counted;
    list_.links.push_back(link);
  }
  if (!isCompute()) return;

  link.rule = Rule::Always;
  // A dummy argument's pointer leads to the descriptor or pointer before it.
  const auto lastPrivate = static_cast<std::uint32_t>(list_.privates.size() - 1);
  if (!list_.privates.empty() && list_.privates.back().range.begin == link.value) link.toPrivate = lastPrivate;
  link.inPrivate = inDescriptor ? lastPrivate : addPrivate(index, HostRange::of(link.pointer, sizeof(void *)));
  list_.links.push_back(link);
}

void Decoder::addAttachment(size_t index, Rule rule) {
  PointerLink link = linkAt(index);
  link.rule = rule;
  noteBase(link);
  list_.links.push_back(link);
}

// A later `attach` has no bias, and must find a section from the start of its array. A region's words need the
// section's own address, but no such entry outlives the region.
void Decoder::noteBase(const PointerLink &link) {
  if (!isCompute() && lastData_ != noIndex && list_.items[lastData_].range.begin == link.pointee)
    list_.items[lastData_].base = link.value;
}

std::uint32_t Decoder::addPrivate(size_t index, HostRange range) {
  list_.privates.push_back({.range = range, .base = range.begin, .copiesIn = true, .word = wordOf(index)});
  return static_cast<std::uint32_t>(list_.privates.size() - 1);
}

} // namespace ferry::acc::gcc
