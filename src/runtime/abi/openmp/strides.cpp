// A strided argument is an (offset, count, stride) triple for each dimension and a last one for the element.
// For `a[1:2][1:3:2]` in `int a[6][8]`:
//   up to Clang 22   (1, 2, 32) (1, 3, 8) (0, 1, 4)    offsets are indices
//   from Clang 23    (32, 2, 32) (4, 3, 8) (0, 4, 1)   offsets are bytes
#include "abi/openmp/strides.h"

#include "support/elf.h"
#include "support/host_binary.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

namespace ferry::openmp {
namespace {

constexpr size_t mostDimensions = 64;

bool builtByClang23OrLater(const HostBinary &binary) {
  const auto file = llvm::MemoryBuffer::getFile(binary.path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file) return false;
  const ElfFile elf = openElf(std::as_bytes(std::span((*file)->getBufferStart(), (*file)->getBufferSize())));
  for (const auto &section : unwrap(elf.sections())) {
    if (unwrap(elf.getSectionName(section)) != ".comment") continue;
    llvm::StringRef text = llvm::toStringRef(unwrap(elf.getSectionContents(section)));
    while (!(text = text.split("clang version ").second).empty())
      if (unsigned version = 0; !text.consumeInteger(10, version) && version >= 23) return true;
  }
  return false;
}

bool offsetsAreBytes(const Construct &construct, std::span<const StrideTriple> dimensions, StrideTriple element) {
  if (element.count != element.stride) return element.stride == 1;
  // With elements of one byte the two look alike, and differ only in the offsets of outer dimensions.
  const auto outer = dimensions.first(dimensions.size() - 1);
  if (std::ranges::all_of(outer, [](StrideTriple dimension) { return dimension.offset == 0; })) return true;
  static constinit thread_local struct {
    Site site;
    bool answer = false;
  } last;
  if (last.site != construct.site) {
    const std::optional<HostBinary> binary = HostBinary::containing(construct.site.address());
    last = {construct.site, binary && builtByClang23OrLater(*binary)};
  }
  return last.answer;
}

// The step of a dimension, counted from the last, as the user wrote it: "2" in "a[1:3:2]". Empty if there is none.
llvm::StringRef stepText(llvm::StringRef expression, size_t fromLast) {
  int depth = 0;
  size_t end = 0;
  llvm::SmallVector<size_t> colons;
  for (size_t index = expression.size(); index-- > 0;) {
    const char character = expression[index];
    if (character == ']' || character == ')') {
      if (depth++ == 0) end = index;
    } else if (character == '[' || character == '(') {
      if (--depth != 0) continue;
      if (fromLast-- == 0) return colons.size() == 2 ? expression.slice(colons[0] + 1, end).trim() : "";
      colons.clear();
    } else if (character == ':' && depth == 1) {
      if (index > 0 && expression[index - 1] == ':' && index > 1 && llvm::isAlnum(expression[index - 2]) &&
          llvm::isAlpha(expression[index + 1]))
        --index; // a qualified name
      else
        colons.push_back(index);
    }
  }
  return "";
}

// The stride includes the step, so an index can be scaled only if the step is known.
size_t scaleIndex(StrideTriple dimension, size_t fromLast, Name name) {
  if (dimension.offset == 0) return 0;
  const std::string expression = name.expression();
  const llvm::StringRef text = stepText(expression, fromLast);
  size_t step = 1;
  if (!text.empty() && (text.getAsInteger(0, step) || step == 0))
    fail(Error::Kind::Program,
         "'{}' cannot be updated: this compiler does not pass the step '{}' of an outer dimension\n"
         "write the step as a number, start that dimension at 0, or build with Clang 23 or later",
         expression, text.str());
  return dimension.offset * (dimension.stride / step);
}

// `size` is the number of triples, unless the innermost length is known only at run time: then Clang up to 22 passes
// the bytes of that many elements. Zero if the triples fit neither.
size_t countTriples(const StrideTriple *triples, std::uint64_t size) {
  size_t found = 0;
  for (size_t last = 1; last < mostDimensions; ++last) {
    const StrideTriple outer = triples[last - 1], next = triples[last];
    // In `a[i:1][0:1][0:n]` a row can look like an element, so go on while the triples still nest.
    const bool nests = next.stride != 0 && next.count != 0 && next.count - 1 < outer.stride / next.stride;
    if (found != 0 && !nests) break;
    if (next.offset != 0) continue;
    if (last + 1 == size && (next.count == 1 || next.stride == 1)) return last + 1;
    if (next.count == 1 && outer.count * next.stride == size) found = last + 1;
  }
  return found;
}

// The base of a member is its struct, and the member's offset is not passed. Its parent starts at its first element.
HostAddress firstElementOfMember(const Arguments &arguments, std::uint32_t position, Name name) {
  const MapTypes parent = MapTypes(arguments.types[position]).only(MapType::MemberOf);
  const auto isSibling = [&](std::uint64_t type) { return MapTypes(type).only(MapType::MemberOf) == parent; };
  if (std::ranges::count_if(std::span(arguments.types, arguments.count), isSibling) > 1)
    fail(Error::Kind::Program,
         "{} cannot be updated together with other members of its struct: the compiler does not say where it is\n"
         "give it a directive of its own",
         name.describe(HostAddress(arguments.bases[position])));
  return HostAddress(arguments.begins[(parent.bits() >> 48) - 1]);
}

} // namespace

void addStrided(const Construct &construct, MapList &list, const Arguments &arguments, std::uint32_t position,
                MapFlags flags) {
  const Name name(arguments.names ? arguments.names[position] : nullptr);
  HostAddress first(arguments.bases[position]);
  const auto *passed = static_cast<const StrideTriple *>(arguments.begins[position]);
  const size_t count = countTriples(passed, arguments.sizes[position]);
  if (count == 0)
    fail(Error::Kind::Program,
         "{} cannot be updated: the compiler did not pass its dimensions\n"
         "write its innermost length as a number, or build with Clang 23 or later",
         name.describe(first));
  const std::span triples(passed, count);
  const std::span dimensions = triples.first(count - 1);
  const size_t elementBytes = triples.back().count * triples.back().stride;

  if (MapTypes(arguments.types[position]).any(MapType::MemberOf)) {
    first = firstElementOfMember(arguments, position, name);
  } else if (offsetsAreBytes(construct, dimensions, triples.back())) {
    for (const StrideTriple dimension : dimensions) first = first + dimension.offset;
  } else {
    first = first + dimensions.back().offset * elementBytes;
    for (size_t index = 0; index + 1 < dimensions.size(); ++index)
      first = first + scaleIndex(dimensions[index], dimensions.size() - 1 - index, name);
  }

  llvm::SmallVector<MapList::Dimension> shape;
  size_t extent = elementBytes, elements = 1;
  for (const StrideTriple dimension : dimensions) {
    size_t span = 0;
    if (dimension.count == 0) return;
    if (__builtin_mul_overflow(dimension.count - 1, dimension.stride, &span) ||
        __builtin_add_overflow(extent, span, &extent) || __builtin_mul_overflow(elements, dimension.count, &elements) ||
        ((extent | elements) >> 56) != 0)
      fail(Error::Kind::Program, "{} has a negative or overflowing length or step\ncheck the bounds of the section",
           name.describe(first));
    shape.push_back({dimension.count, dimension.stride});
  }
  list.addStrided(HostRange::of(first, elementBytes), shape, name, flags);
}

} // namespace ferry::openmp
