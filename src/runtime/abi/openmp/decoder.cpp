#include "abi/openmp/decoder.h"

#include "abi/openmp/strides.h"
#include "observe/events.h"
#include "platform/fatal.h"
#include "support/fail.h"
#include "support/spin_lock.h"
#include "support/thread_stack.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <mutex>

namespace ferry::openmp {
namespace {

constexpr MapFlags flagsOf(MapTypes type) {
  constexpr std::pair<MapType, Map> twins[] = {
      {MapType::To, Map::To},           {MapType::From, Map::From},         {MapType::Always, Map::Always},
      {MapType::Delete, Map::Delete},   {MapType::Implicit, Map::Implicit}, {MapType::Close, Map::Close},
      {MapType::Present, Map::Present}, {MapType::Hold, Map::Hold}};
  MapFlags flags;
  for (const auto &[theirs, ours] : twins)
    if (type.any(theirs)) flags |= ours;
  return flags;
}

// The bits that `flagsOf` reads lie in two groups, so two small tables stand for it.
template <unsigned shift, unsigned bits>
constexpr auto flagTable = [] {
  std::array<MapFlags, 1U << bits> table;
  for (std::uint64_t index = 0; index < table.size(); ++index) table[index] = flagsOf(MapTypes(index << shift));
  return table;
}();

MapFlags translate(MapTypes type) {
  return flagTable<0, 4>[type.bits() & 0xf] | flagTable<9, 5>[type.bits() >> 9 & 0x1f];
}

HostAddress valueOf(HostAddress pointer) { return HostAddress(*static_cast<void **>(pointer.pointer())); }

// A returned address overwrites the base in the compiler's array, and the end of the region passes that same
// array. Where the base was a pointer that is mapped too, it is kept here until then.
class OverwrittenBases {
public:
  static void keep(void **slot) {
    const std::lock_guard guard(lock);
    bases()[slot] = *slot;
  }
  static HostAddress take(void **slot) {
    const std::lock_guard guard(lock);
    void *base = bases().lookup(slot);
    bases().erase(slot);
    return HostAddress(base);
  }

private:
  static llvm::DenseMap<void **, void *> &bases() {
    static auto *map = new llvm::DenseMap<void **, void *>;
    return *map;
  }
  static inline constinit SpinLock lock;
};

PointerLink::Rule attachRule(MapTypes type) {
  return type.any(MapType::Always) || alwaysAttaches ? PointerLink::Rule::Always : PointerLink::Rule::IfNew;
}

} // namespace

Decoder::Argument Decoder::read(const Arguments &arguments, std::uint32_t position) {
  return {HostAddress(arguments.bases[position]), HostAddress(arguments.begins[position]), arguments.sizes[position],
          MapTypes(arguments.types[position]), Name(arguments.names ? arguments.names[position] : nullptr)};
}

void Decoder::decode(const Arguments &arguments) {
  constexpr MapTypes special = MapType::PointerAndObject | MapType::ReturnParameter | MapType::Private |
                               MapType::Literal | MapType::Attach | MapType::NonContiguous | MapType::MemberOf;
  const MapTypes parameter = kind_ == Construct::Kind::Region ? MapType::Parameter : MapTypes();
  for (std::uint32_t position = 0; position < arguments.count; ++position) {
    const Argument argument = read(arguments, position);
    const MapTypes kind = argument.type.only(special);
    if (kind == MapTypes() && !(arguments.mappers && arguments.mappers[position])) [[likely]] {
      MapItem item = itemOf(argument);
      if (argument.type.any(parameter)) item.word = list_.addWord(argument.base.bits());
      list_.add(item);
    } else if (kind == MapType::Attach) {
      addAttachment(argument);
    } else if (kind == MapType::Literal) {
      if (argument.type.any(parameter)) list_.addWord(argument.base.bits());
    } else {
      decodeSpecial(arguments, position);
    }
  }
}

void Decoder::decodeSpecial(const Arguments &arguments, std::uint32_t position) {
  Argument argument = read(arguments, position);
  const MapTypes type = argument.type;
  const bool isRegion = kind_ == Construct::Kind::Region;
  const bool wantsWord = isRegion ? type.any(MapType::Parameter) : enters() && type.any(MapType::ReturnParameter);
  const std::uint32_t parent = static_cast<std::uint32_t>(type.bits() >> 48) - 1;
  const bool hasParent = parent < position;
  const Mapper mapper = arguments.mappers ? arguments.mappers[position] : nullptr;

  if (type.any(MapType::Private)) {
    if (isRegion) addPrivate(argument);
  } else if (type.any(MapType::Attach)) {
    addAttachment(argument);
  } else if (type.any(MapType::Literal)) {
    if (type.any(MapType::PointerAndObject))
      addCapture(argument);
    else if (wantsWord)
      list_.addWord(argument.base.bits());
  } else if (type.any(MapType::NonContiguous)) {
    if (!mapper) return addStrided(construct_, list_, arguments, position, translate(type));
    MapList pieces;
    addStrided(construct_, pieces, arguments, position, {});
    const auto expandPiece = [&](HostRange piece) {
      expand({piece.begin, piece.begin, static_cast<std::int64_t>(piece.size()), type.without(MapType::NonContiguous),
              argument.name},
             mapper, false);
    };
    for (const MapItem &piece : pieces.items) expandPiece(piece.range);
    for (const StridedItem &rows : pieces.strided)
      for (size_t row = 0; row < rows.rows; ++row) expandPiece(rows.row(row));
  } else {
    if (type.all(MapType::ReturnParameter | MapType::PointerAndObject) && !isRegion) {
      if (kind_ == Construct::Kind::Enter) OverwrittenBases::keep(&arguments.bases[position]);
      if (kind_ == Construct::Kind::Exit)
        if (const HostAddress kept = OverwrittenBases::take(&arguments.bases[position])) argument.base = kept;
    }
    if (mapper)
      expand(argument, mapper, wantsWord);
    else
      addData(argument, HostAddress(hasParent ? arguments.bases[parent] : nullptr), wantsWord);
  }
}

void Decoder::returnAddresses(const Arguments &arguments) const {
  auto word = list_.words.begin();
  for (std::uint32_t position = 0; word != list_.words.end(); ++position)
    if (const MapTypes type(arguments.types[position]);
        type.any(MapType::ReturnParameter) && !type.any(MapType::Private | MapType::Attach | MapType::NonContiguous))
      arguments.bases[position] = HostAddress(*word++).pointer();
}

MapItem Decoder::itemOf(const Argument &argument) const {
  HostRange range = HostRange::of(argument.begin, argument.bytes);
  // A size or an address with one of the top two bits set is no part of any process.
  if (!argument.begin || ((argument.begin.bits() | argument.bytes) >> 62) != 0) [[unlikely]]
    range = unusualRange(argument.begin, argument.bytes, argument.type, argument.name);
  return {range, argument.base, argument.name, translate(argument.type)};
}

HostRange Decoder::unusualRange(HostAddress begin, std::int64_t bytes, MapTypes type, Name itemName) const {
  const auto name = [&] { return itemName.describe(begin); };
  if (bytes < 0)
    fail(Error::Kind::Program, "{} has a negative size, {} bytes\ncheck the length of the section", name(), bytes);
  if (bytes > 0 && begin)
    fail(Error::Kind::Program, "{} runs past the end of memory\n{} bytes at {}; check the bounds of the section",
         name(), bytes, begin.pointer());
  const bool copies = type.any(MapType::To) || (type.any(MapType::From) && kind_ == Construct::Kind::Region);
  if (bytes > 0 && copies && enters())
    fail(Error::Kind::Program,
         "{} starts at a null pointer\n{} bytes requested; allocate them, or give the section a length of zero",
         itemName.expression().empty() ? "a mapped section" : name(), bytes);
  return {begin, begin};
}

// Compilers name a struct before its members, and give both the same base.
std::uint32_t Decoder::findParent(HostAddress base) {
  constexpr size_t furthest = 256;
  if (!base) return noIndex;
  if (lastParent_ != noIndex && list_.items[lastParent_].base == base) return lastParent_;
  for (size_t index = list_.items.size(), steps = 0; index-- > 0 && steps < furthest; ++steps) {
    MapItem &item = list_.items[index];
    if (item.base != base || item.range.empty()) continue;
    if (!item.flags.any(Map::To | Map::From)) item.flags |= Map::Frame;
    return lastParent_ = static_cast<std::uint32_t>(index);
  }
  return noIndex;
}

void Decoder::addData(const Argument &argument, HostAddress parentBase, bool wantsWord) {
  MapItem item = itemOf(argument);
  // use_device_ptr(p) without a map clause.
  if (argument.type.any(MapType::ReturnParameter) && item.range.empty() && !item.flags.any(Map::To | Map::From))
    item.flags |= Map::Lookup;
  const std::uint32_t parent = findParent(parentBase);
  // Where the host's memory is shared, a member can have storage of its own only if its struct has.
  if (parent != noIndex) item.flags = item.flags.without(Map::Close) | list_.items[parent].flags.only(Map::Close);

  if (argument.type.any(MapType::PointerAndObject)) return addPointee(argument, item, parent, wantsWord);
  if (wantsWord) item.word = list_.addWord(argument.type.any(MapType::NullIfAbsent) ? 0 : item.base.bits());
  if (parent != noIndex && enters() && argument.base == parentBase && !item.flags.any(Map::Lookup))
    list_.addMember(parent, item);
  else
    list_.add(item);
}

// map(s.p[2:n]) is (base &s.p, begin &s.p[2]): the pointer is mapped too, and attached.
void Decoder::addPointee(const Argument &argument, MapItem pointee, std::uint32_t parent, bool wantsWord) {
  const HostAddress pointer = argument.base;
  pointee.base = pointer && enters() ? valueOf(pointer) : argument.begin;
  if (wantsWord) pointee.word = list_.addWord(argument.type.any(MapType::NullIfAbsent) ? 0 : pointee.base.bits());
  if (!pointer || kind_ == Construct::Kind::Update || pointee.flags.any(Map::Lookup)) {
    list_.add(pointee);
    return;
  }

  const auto pointerRange = HostRange::of(pointer, sizeof(void *));
  if (parent == noIndex || !enters() || !list_.items[parent].range.contains(pointerRange))
    list_.add({pointerRange, pointer, argument.name, pointee.flags.only(Map::Hold | Map::Close)});
  if (!enters()) {
    list_.add(pointee);
    return;
  }

  // One pointer can lead to one entry only, as in map(s.p->x, s.p->y).
  if (lastPointee_ != noIndex && list_.links.back().pointer == pointer && !list_.items[lastPointee_].range.empty())
    list_.addMember(lastPointee_, pointee);
  else
    lastPointee_ = list_.add(pointee);
  list_.links.push_back({.pointer = pointer,
                         .pointee = argument.begin,
                         .value = pointee.base,
                         .name = argument.name,
                         .rule = PointerLink::Rule::IfChanged});
}

// (base &p, begin &p[2], the size of the pointer or descriptor). The pointee is an item of its own.
void Decoder::addAttachment(const Argument &argument) {
  if (!enters() || !argument.base) return;
  list_.links.push_back({.pointer = argument.base,
                         .pointee = argument.begin,
                         .value = valueOf(argument.base),
                         .name = argument.name,
                         .bytes = static_cast<std::uint32_t>(std::max<std::int64_t>(argument.bytes, sizeof(void *))),
                         .rule = attachRule(argument.type)});
  lastPointee_ = noIndex;
}

// What a lambda captures by reference: (base the field of the closure, begin what it refers to).
void Decoder::addCapture(const Argument &argument) {
  if (!enters()) return;
  PointerLink link{.pointer = argument.base,
                   .pointee = argument.begin,
                   .value = argument.begin,
                   .name = argument.name,
                   .rule = PointerLink::Rule::IfChanged};
  for (std::uint32_t index = 0; index < list_.privates.size(); ++index)
    if (list_.privates[index].range.contains(link.pointer)) link.inPrivate = index;
  list_.links.push_back(link);
  lastPointee_ = noIndex;
}

void Decoder::addPrivate(const Argument &argument) {
  // With Attach, the private item is a pointer or descriptor that starts out aimed at its pointee's device copy.
  const bool attaches = argument.type.any(MapType::Attach);
  Argument storage = argument;
  if (attaches) storage.begin = argument.base;
  PrivateItem item{itemOf(storage).range, argument.base, argument.name, attaches || argument.type.any(MapType::To)};
  if (argument.type.any(MapType::Parameter)) item.word = list_.addWord(argument.base.bits());
  list_.privates.push_back(item);
  if (!attaches || item.range.size() < sizeof(void *)) return;
  addAttachment(argument);
  list_.links.back().inPrivate = static_cast<std::uint32_t>(list_.privates.size() - 1);
}

void Decoder::expand(const Argument &argument, Mapper mapper, bool wantsWord) {
  MapItem whole = itemOf(argument);
  if (whole.range.empty()) return addData(argument, {}, wantsWord);
  mapped_ = &argument;
  mapperCalledAt_ = HostAddress(__builtin_frame_address(0));
  lastParent_ = noIndex;
  mapper(this, argument.base.pointer(), argument.begin.pointer(), argument.bytes,
         argument.type.without(MapType::MemberOf | MapType::ReturnParameter).bits(),
         static_cast<const char *>(argument.name.address().pointer()));
  if (!wantsWord) return;
  // The mapper may have named only a part of the item.
  if (argument.type.any(MapType::PointerAndObject)) whole.base = valueOf(argument.base);
  list_.add({whole.range, whole.base, whole.name, Map::Lookup, list_.addWord(whole.base.bits())});
}

// A mapper passes on only `to` and `from`, and calls the whole of an array implicit.
void Decoder::addComponent(void *base, void *begin, std::int64_t bytes, MapTypes type, const char *name) {
  constexpr MapTypes inherited = MapType::Always | MapType::Delete | MapType::Hold | MapType::Close | MapType::Implicit;
  constexpr size_t stackSurelyThere = 32 << 10;
  if (mapperCalledAt_ - HostAddress(__builtin_frame_address(0)) > stackSurelyThere) [[unlikely]]
    checkStack();
  Argument component{HostAddress(base), HostAddress(begin), bytes,
                     type.without(MapType::Implicit) | mapped_->type.only(inherited), Name(name)};
  if (mapped_->type.any(MapType::Present) && HostRange::of(mapped_->begin, mapped_->bytes).contains(component.begin))
    component.type |= MapType::Present;
  if (type.any(MapType::Attach)) return addAttachment(component);
  const bool isMember = type.any(MapType::MemberOf) && !type.any(MapType::PointerAndObject);
  addData(component, isMember ? component.base : HostAddress(), false);
}

void Decoder::checkStack() const {
  static constinit thread_local HostRange stack;
  if (stack.empty()) stack = threadStack();
  // The report needs room too. Without a limit on the stack, a cycle would take all memory first.
  const size_t reserve = std::min<size_t>(stack.size() / 4, 1 << 20), deepest = size_t{256} << 20;
  const HostAddress here(__builtin_frame_address(0));
  if (here - stack.begin < reserve || mapperCalledAt_ - here > deepest)
    fail(Error::Kind::Program,
         "the mapper of {} recurses without end, or deeper than this thread's stack\n"
         "it has named {} items so far; look for a cycle among the pointers that it follows",
         mapped_->name.describe(mapped_->begin), list_.items.size());
}

void announceClauses(const Construct &construct, const Arguments &arguments) {
  llvm::SmallVector<observe::Clause, 32> clauses;
  for (std::uint32_t position = 0; position < arguments.count; ++position) {
    const MapTypes type(arguments.types[position]);
    const std::int64_t bytes = arguments.sizes[position];
    const char *text = type.any(MapType::Attach) ? (type.any(MapType::Always) ? "attach:always" : "attach")
                       : type.all(MapType::To | MapType::From) ? "tofrom"
                       : type.any(MapType::To)                 ? "to"
                       : type.any(MapType::From)               ? "from"
                       : type.any(MapType::Private)            ? "private"
                       : type.any(MapType::Literal)            ? "firstprivate"
                       : bytes != 0                            ? "alloc"
                                                               : "use_address";
    clauses.push_back({text, Name(arguments.names ? arguments.names[position] : nullptr),
                       HostAddress(arguments.bases[position]), HostAddress(arguments.begins[position]), bytes,
                       type.bits(), type.any(MapType::Implicit)});
  }
  observe::emit(observe::ClausesRead{construct, clauses});
}

} // namespace ferry::openmp

// A mapper adds this to the parent's position in each member's type, where 16 bits soon overflow.
// With zero, the field says only what Ferry needs: whether the item is a member.
FERRY_EXPORT std::int64_t __tgt_mapper_num_components(void * /*handle*/) noexcept { return 0; }

// No exception may pass through the mapper's frames, and nothing has been changed yet that would need undoing.
FERRY_EXPORT void __tgt_push_mapper_component(void *handle, void *base, void *begin, std::int64_t bytes,
                                              std::uint64_t type, const char *name) noexcept {
  auto &decoder = *static_cast<ferry::openmp::Decoder *>(handle);
  try {
    decoder.addComponent(base, begin, bytes, ferry::openmp::MapTypes(type), name);
  } catch (...) {
    ferry::abortOnCurrentException(decoder.construct());
  }
}
