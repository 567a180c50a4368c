#include "gpu/rpc/device_printf.h"

#include <algorithm>
#include <cstdio>

namespace ferry::gpu::rpc {
namespace {

template <class Value> Value argumentAt(std::string_view arguments, size_t offset) {
  Value value{};
  if (offset < arguments.size()) arguments.copy(reinterpret_cast<char *>(&value), sizeof value, offset);
  return value;
}

std::string_view takeAnyOf(std::string_view &text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

template <class... Values> std::string printed(const std::string &conversion, Values... values) {
  std::string text(std::max(std::snprintf(nullptr, 0, conversion.c_str(), values...), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), values...);
  return text;
}

} // namespace

DevicePrintf::DevicePrintf(std::string_view format, Layout layout) : layout_(layout) {
  format = format.substr(0, format.find('\0'));
  while (!format.empty()) {
    if (format.front() == '%') {
      pieces_.push_back(parseConversion(format));
    } else {
      pieces_.push_back({std::string(format.substr(0, format.find('%')))});
      format.remove_prefix(pieces_.back().text.size());
    }
  }
}

size_t DevicePrintf::place(size_t bytes) {
  const size_t offset = layout_ == Layout::Packed ? argumentBytes_ : (argumentBytes_ + bytes - 1) & -bytes;
  argumentBytes_ = offset + bytes;
  return offset;
}

DevicePrintf::Piece DevicePrintf::parseConversion(std::string_view &format) {
  const std::string_view whole = format;
  const auto consumed = [&] { return std::string(whole.substr(0, whole.size() - format.size())); };
  const auto consume = [&](char character) {
    if (!format.starts_with(character)) return false;
    format.remove_prefix(1);
    return true;
  };
  Piece piece;
  const auto takeNumber = [&] {
    if (consume('*'))
      piece.starOffsets.push_back(place(sizeof(int)));
    else
      takeAnyOf(format, "0123456789");
  };

  consume('%');
  takeAnyOf(format, "-+ #0");
  takeNumber();
  if (consume('.')) takeNumber();
  piece.text = consumed();
  const std::string_view length = takeAnyOf(format, "hljztL");
  if (format.empty()) return {consumed()};
  const char conversion = format.front();
  format.remove_prefix(1);

  const auto among = [&](std::string_view letters) { return letters.contains(conversion); };
  if (conversion == '%') return {"%"};
  if (among("diuoxXbB")) {
    const bool narrow = length.empty() || length == "h" || length == "hh";
    piece.type = narrow ? Type::Int : Type::Long;
    piece.text += narrow ? length : "ll";
  } else if (among("fFeEgGaA")) {
    piece.type = Type::Double; // a GPU's long double is a double
  } else if (among("cps")) {
    piece.type = conversion == 'c' ? Type::Int : conversion == 'p' ? Type::Pointer : Type::String;
  } else {
    return {consumed()}; // %n among them, which would write through a device address
  }
  piece.text += conversion;
  piece.offset = place(piece.type == Type::Int ? sizeof(int) : sizeof(std::uint64_t));
  return piece;
}

std::vector<std::uint64_t> DevicePrintf::stringAddresses(std::string_view arguments) const {
  std::vector<std::uint64_t> addresses;
  for (const Piece &piece : pieces_)
    if (piece.type == Type::String)
      if (const auto address = argumentAt<std::uint64_t>(arguments, piece.offset)) addresses.push_back(address);
  return addresses;
}

std::string DevicePrintf::render(std::string_view arguments, std::span<const std::string> strings) const {
  std::string output;
  auto nextString = strings.begin();
  for (const Piece &piece : pieces_) {
    const auto star = [&](size_t which) { return argumentAt<int>(arguments, piece.starOffsets[which]); };
    const auto append = [&](auto value) {
      switch (piece.starOffsets.size()) {
      case 0: output += printed(piece.text, value); break;
      case 1: output += printed(piece.text, star(0), value); break;
      default: output += printed(piece.text, star(0), star(1), value);
      }
    };
    switch (piece.type) {
    case Type::None: output += piece.text; break;
    case Type::Int: append(argumentAt<int>(arguments, piece.offset)); break;
    case Type::Long: append(argumentAt<long long>(arguments, piece.offset)); break;
    case Type::Double: append(argumentAt<double>(arguments, piece.offset)); break;
    case Type::Pointer: append(argumentAt<void *>(arguments, piece.offset)); break;
    case Type::String: {
      const bool given = argumentAt<void *>(arguments, piece.offset) && nextString != strings.end();
      append(given ? (nextString++)->c_str() : "(null)");
    }
    }
  }
  return output;
}

} // namespace ferry::gpu::rpc
