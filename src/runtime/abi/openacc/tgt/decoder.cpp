// An argument with a size is that many bytes. One without has a descriptor, which gives its elements:
//
//   copy(x)          bytes at x
//   copy(x(2:9, :))  bounds that count from x
//   copy(a)          the Fortran descriptor at a, with or without bounds; a kernel is given the descriptor
//   copy(v%a)        the same with PointerAndObject, and the descriptor inside v as the base
#include "abi/openacc/tgt/decoder.h"

#include "observe/events.h"

#include <cstring>

namespace ferry::acc::tgt {
namespace {

using Rule = PointerLink::Rule;

constexpr TypeFlags privateTypes = Type::Private | Type::GangPrivate | Type::WorkerPrivate | Type::VectorPrivate;
constexpr TypeFlags valueTypes = Type::Literal | Type::DevicePointer;

std::uintptr_t readWord(HostAddress address, size_t bytes = sizeof(void *)) {
  std::uintptr_t word = 0;
  std::memcpy(&word, address.pointer(), bytes);
  return word;
}

const char *nameOf(TypeFlags type, Construct::Kind kind) {
  if (type.any(Type::DevicePointer)) return "deviceptr";
  if (type.any(Type::Literal)) return "firstprivate";
  if (type.any(privateTypes)) return type.any(Type::To) ? "firstprivate" : "private";
  if (type.all(Type::To | Type::From)) return "copy";
  if (type.any(Type::To | Type::From)) return type.any(Type::To) ? "copyin" : "copyout";
  if (type.any(Type::Present | Type::NoCreate)) return type.any(Type::Present) ? "present" : "no_create";
  return kind == Construct::Kind::Exit ? "delete" : "create";
}

} // namespace

Decoder::Argument Decoder::Argument::at(const Arguments &arguments, size_t index) {
  Argument argument{.base = HostAddress(arguments.bases ? arguments.bases[index] : nullptr),
                    .pointer = HostAddress(arguments.pointers[index]),
                    .bytes = arguments.sizes[index],
                    .type = TypeFlags(arguments.types[index]),
                    .name = Name(arguments.names ? arguments.names[index] : nullptr)};
  const DataDescriptor *descriptor = arguments.descriptors ? arguments.descriptors[index] : nullptr;
  if (descriptor && (argument.bytes <= 0 || argument.type.any(privateTypes | Type::DevicePointer))) {
    argument.fortran = descriptor->fortran();
    argument.bounds = descriptor->bounds();
    argument.memRef = descriptor->memRef();
  }
  if (arguments.mappers && arguments.mappers[index])
    fail(Error::Kind::Program, "{} has a mapper, which this interface does not define yet",
         argument.name.describe(argument.pointer));
  return argument;
}

HostAddress Decoder::Argument::origin() const {
  return fortran ? fortran->data : memRef ? memRef->memRef->aligned : pointer;
}

Section Decoder::Argument::section() const {
  if (memRef) return Section(*memRef);
  if (!bounds) return fortran ? Section(*fortran) : Section(pointer, std::max<std::int64_t>(bytes, 0));
  if (fortran && fortran->elementBytes != 0) return {origin(), fortran->elementBytes, *bounds};
  return {origin(), static_cast<size_t>(std::max<std::int64_t>(bounds->elementBytes, 0)), *bounds};
}

void Decoder::decode(const Arguments &arguments) {
  if (observe::listeningToClauses()) announce(arguments);
  for (size_t index = 0; index < arguments.count; ++index) {
    const Argument argument = Argument::at(arguments, index);
    if (!argument.type.any(valueTypes | privateTypes))
      addMapped(argument);
    else if (isKernel())
      argument.type.any(valueTypes) ? addValue(argument) : addPrivate(argument);
  }
}

// The argument points to the value. One that does not fit in a parameter is passed by its address.
void Decoder::addValue(const Argument &argument) {
  const size_t bytes = argument.fortran                         ? argument.fortran->bytes()
                       : argument.type.any(Type::DevicePointer) ? sizeof(void *)
                                                                : std::max<std::int64_t>(argument.bytes, 0);
  const HostAddress value = argument.fortran ? HostAddress(argument.fortran) : argument.pointer;
  if (!value)
    list_.addWord(0);
  else if (bytes <= sizeof(void *))
    list_.addWord(readWord(value, bytes));
  else
    addPrivateCopy(argument, HostRange::of(value, bytes), value, list_.addWord(0));
}

void Decoder::addPrivate(const Argument &argument) {
  if (argument.fortran || argument.bounds) return addPrivateArray(argument);
  size_t total = 0;
  const size_t instances = countInstances(argument);
  if (argument.bytes < 0 || __builtin_mul_overflow(instances, argument.bytes, &total) || total > PTRDIFF_MAX)
    fail(Error::Kind::Program, "{} cannot have {} private copies of {} bytes", argument.name.describe(argument.pointer),
         instances, argument.bytes);

  const bool copiesIn = argument.type.any(Type::To) && argument.pointer;
  PrivateItem item{HostRange::of(argument.pointer, total), argument.pointer, argument.name, copiesIn, list_.addWord(0)};
  if (copiesIn ? instances > 1 : argument.type.any(Type::Zero)) {
    std::vector<std::byte> &values = initialValues_.emplace_back(total);
    for (size_t offset = 0; copiesIn && offset < total; offset += argument.bytes)
      std::memcpy(&values[offset], argument.pointer.pointer(), argument.bytes);
    item.range = HostRange::of(HostAddress(values.data()), total);
    item.base = item.range.begin;
    item.copiesIn = true;
  }
  list_.privates.push_back(item);
}

// The instances lie one after the other. A size that the program left open becomes 1, so that there are enough.
size_t Decoder::countInstances(const Argument &argument) {
  plugin::Launch &launch = job_.launch();
  size_t instances = 1;
  const auto multiply = [&](std::uint32_t &size) {
    size = std::max<std::uint32_t>(size, 1);
    if (__builtin_mul_overflow(instances, size, &instances)) instances = SIZE_MAX;
  };
  if (argument.type.any(Type::GangPrivate)) std::ranges::for_each(launch.teams, multiply);
  if (argument.type.any(Type::VectorPrivate)) multiply(launch.threads[0]);
  if (argument.type.any(Type::WorkerPrivate)) multiply(launch.threads[1]);
  return instances;
}

// A private pointer is only its descriptor. Whatever the kernel aims it at stays with its owner.
void Decoder::addPrivateArray(const Argument &argument) {
  if (countInstances(argument) != 1)
    fail(Error::Kind::Program, "{} has a descriptor, and so cannot be private to each gang, worker or vector lane",
         argument.name.describe(argument.pointer));
  const HostAddress origin = argument.origin();
  const HostRange elements = origin ? argument.section().hull() : HostRange();
  if (!argument.fortran) {
    addPrivateCopy(argument, elements, origin, list_.addWord(0));
    return;
  }

  const HostAddress descriptor(argument.fortran);
  PointerLink link{.pointer = descriptor, .pointee = elements.begin, .value = origin, .name = argument.name};
  link.inPrivate =
      addPrivateCopy(argument, HostRange::of(descriptor, argument.fortran->bytes()), descriptor, list_.addWord(0));
  if (!argument.fortran->isPointer() && !elements.empty()) {
    link.toPrivate = addPrivateCopy(argument, elements, origin, noIndex);
    list_.privates.back().copiesIn = argument.type.any(Type::To);
  }
  list_.links.push_back(link);
}

std::uint32_t Decoder::addPrivateCopy(const Argument &argument, HostRange range, HostAddress base, std::uint32_t word) {
  list_.privates.push_back({range, base, argument.name, true, word});
  return static_cast<std::uint32_t>(list_.privates.size() - 1);
}

MapFlags Decoder::flagsOf(const Argument &argument) const {
  const auto mapIf = [&](Type type, Map flag) { return argument.type.any(type) ? flag : MapFlags(); };
  const MapFlags directions = mapIf(Type::To, Map::To) | mapIf(Type::From, Map::From);
  if (kind() == Construct::Kind::Update)
    return argument.type.any(Type::IfPresent) ? directions : directions | Map::Present;
  if (kind() == Construct::Kind::Exit) return directions | hold() | mapIf(Type::Finalize, Map::Delete);
  return directions | hold() | mapIf(Type::NoCreate, Map::NoCreate) | mapIf(Type::Present, Map::Present) |
         mapIf(Type::Zero, Map::Zero);
}

void Decoder::addMapped(const Argument &argument) {
  if (!argument.pointer && !argument.memRef) { // an absent optional argument
    addParameter({});
    return;
  }
  const bool isPlain = !argument.fortran && !argument.memRef;
  HostAddress firstElement;
  if (argument.origin()) {
    const Section section = argument.section();
    firstElement = section.hull().begin;
    addSection(argument, section, isPlain ? addParameter(argument.pointer) : noIndex);
  }
  if (kind() == Construct::Kind::Update) return;
  if (argument.memRef) return addMemRefWords(argument, firstElement);
  if (argument.fortran) addDescriptor(argument, firstElement);

  // `present` leaves a pointer as the program has attached it.
  if (!argument.type.any(Type::PointerAndObject) || !argument.base || argument.type.any(Type::Present)) return;
  list_.links.push_back(
      {.pointer = argument.base,
       .pointee = firstElement,
       .value = HostAddress(readWord(argument.base)),
       .name = argument.name,
       .bytes = static_cast<std::uint32_t>(argument.fortran ? argument.fortran->bytes() : sizeof(void *)),
       .rule = argument.type.any(Type::Finalize) ? Rule::DetachAll : Rule::Counted});
}

// A descriptor goes in with its data, whatever the clause, and never comes back. A member's is its parent's business,
// except that a kernel needs one even where the parent is absent.
void Decoder::addDescriptor(const Argument &argument, HostAddress firstElement) {
  if (argument.type.any(Type::PointerAndObject) && !isKernel()) return;
  const HostRange descriptor = HostRange::of(argument.pointer, argument.fortran->bytes());
  list_.add({descriptor, descriptor.begin, argument.name, flagsOf(argument).only(Map::Hold | Map::Delete) | Map::To,
             addParameter(descriptor.begin)});
  if (kind() == Construct::Kind::Exit) return;
  const bool isMember = argument.type.any(Type::PointerAndObject) && argument.base == argument.pointer;
  list_.links.push_back({.pointer = descriptor.begin,
                         .pointee = firstElement,
                         .value = argument.origin(),
                         .name = argument.name,
                         .bytes = static_cast<std::uint32_t>(descriptor.size()),
                         .rule = isMember || argument.type.any(Type::Present) ? Rule::IfNew
                                 : firstElement                               ? Rule::Always
                                                                              : Rule::IfChanged});
}

// A kernel takes a memref field by field, with each dimension's size before its stride.
void Decoder::addMemRefWords(const Argument &argument, HostAddress firstElement) {
  if (!isKernel()) return;
  const auto &[rank, elementBytes, memRef] = *argument.memRef;
  for (const HostAddress pointer : {memRef->allocated, memRef->aligned})
    list_.add({HostRange::of(firstElement, 0), pointer, argument.name, Map::Lookup, addParameter(pointer)});
  list_.addWord(memRef->offset);
  for (size_t index = 0; index < rank; ++index) {
    list_.addWord(memRef->sizes()[index]);
    list_.addWord(memRef->sizes()[rank + index]);
  }
}

// Elements with gaps between them get one entry that spans them all, and only they are copied.
void Decoder::addSection(const Argument &argument, const Section &section, std::uint32_t word) {
  const HostRange hull = section.hull();
  const MapFlags flags = flagsOf(argument);
  if (hull.empty()) {
    const bool mustBePresent = !section.isSized() && !flags.any(Map::NoCreate) && kind() != Construct::Kind::Exit &&
                               !argument.type.any(Type::IfPresent);
    if (mustBePresent || isKernel())
      list_.add(
          {hull, argument.origin(), argument.name, mustBePresent ? Map::Lookup | Map::Present : Map::Lookup, word});
    return;
  }

  const size_t firstItem = list_.items.size();
  section.addTo(list_, argument.name, flags);
  if (kind() == Construct::Kind::Update) return;
  const MapFlags counted = references_ == References::Dynamic ? flags | Map::Own : flags;
  if (list_.strided.empty()) {
    list_.items[firstItem].flags = counted;
    list_.items[firstItem].base = argument.origin();
    list_.items[firstItem].word = word;
    return;
  }
  list_.add(
      {hull, argument.origin(), argument.name, counted.without(Map::To | Map::From | Map::Zero) | Map::Frame, word});
  if (flags.any(Map::To | Map::From | Map::Zero))
    for (const StridedItem &rows : list_.strided)
      for (size_t row = 0; row < rows.rows; ++row) list_.add({rows.row(row), argument.origin(), argument.name, flags});
  list_.strided.clear();
}

[[gnu::cold]] void Decoder::announce(const Arguments &arguments) const {
  std::vector<observe::Clause> clauses;
  clauses.reserve(arguments.count);
  for (size_t index = 0; index < arguments.count; ++index) {
    const Argument argument = Argument::at(arguments, index);
    const HostRange range = argument.origin() ? argument.section().hull() : HostRange();
    clauses.push_back({nameOf(argument.type, kind()), argument.name, argument.origin(), range.begin,
                       static_cast<std::int64_t>(range.size()), static_cast<std::uint64_t>(argument.type.bits()),
                       false});
  }
  observe::emit(observe::ClausesRead{job_.construct(), clauses});
}

} // namespace ferry::acc::tgt
