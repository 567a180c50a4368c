#include "debuginfo/binary.h"
#include "debuginfo/debug_info.h"
#include "debuginfo/frames.h"
#include "support/code_place.h"

#include <llvm/ADT/StringRef.h>

#include <cxxabi.h>

#include <memory>

namespace ferry::debuginfo {
namespace {

std::string sourceNameOf(llvm::StringRef symbol) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.str().c_str(), nullptr, nullptr, nullptr) : nullptr,
      std::free);
  if (demangled) return demangled.get();
  if (symbol.contains("_MOD_")) return symbol.split("_MOD_").second.str();
  if (symbol.starts_with("_Q")) return symbol.rsplit('E').second.str();
  // A static local is "name.1" to GCC and "function.name" to Clang.
  const auto [first, second] = symbol.split('.');
  return (second.empty() || std::isdigit(second.front()) ? first : second).str();
}

} // namespace

Place placeOfCall(HostAddress returnAddress) {
  const std::lock_guard guard(Binary::lock());
  Binary *binary = Binary::containing(returnAddress);
  return binary ? binary->placeAt(returnAddress + -1) : Place();
}

Place placeOfOwnCode(HostAddress returnAddress) {
  std::optional<Place> own;
  bool reached = false;
  forEachFrame([&](const Frame &frame) {
    reached |= frame.resumesAt == returnAddress;
    if (!reached) return true;
    Place place = placeOfCall(frame.resumesAt);
    if (!place.file.empty() && !isSystemHeader(place.file)) own = std::move(place);
    return !own;
  });
  return own ? *own : placeOfReturnAddress(returnAddress);
}

Place placeOfConstruct(Site site, HostAddress returnAddress) {
  Place place = site.isCode() ? Place() : site.place();
  if (!place.known()) return placeOfOwnCode(site.isCode() ? site.address() : returnAddress);
  // Flang puts the name of its module where the file should be.
  if (place.file != "FIRModule") return place;
  if (Place call = placeOfCall(returnAddress); !call.file.empty()) place.file = std::move(call.file);
  return place;
}

std::optional<StaticObject> staticObjectAt(HostAddress address) {
  const std::lock_guard guard(Binary::lock());
  Binary *binary = Binary::containing(address);
  const Binary::Symbol *symbol = binary ? binary->objectAt(address) : nullptr;
  if (!symbol) return std::nullopt;
  // The executable also holds copies of libraries' variables, such as stderr, and the compiler's tables.
  const llvm::StringRef name = symbol->name;
  const bool borrowed = name.contains('@') || name.starts_with("_ZT") || name.starts_with("std");
  return StaticObject{sourceNameOf(name), symbol->range, binary->loaded().isExecutable && !borrowed};
}

} // namespace ferry::debuginfo
