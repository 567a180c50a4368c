#include "support/source.h"

#include "support/code_place.h"
#include "support/spin_lock.h"

#include <fmt/core.h>

#include <charconv>
#include <mutex>
#include <string_view>
#include <unordered_set>

namespace ferry {
namespace {

constexpr std::string_view unknown = "unknown";

struct Fields {
  std::string_view first, second;
  unsigned line = 0, column = 0;
};

std::string_view takeLast(std::string_view &text) {
  const size_t separator = text.rfind(';');
  const std::string_view field = text.substr(separator + 1);
  text = text.substr(0, separator == std::string_view::npos ? 0 : separator);
  return field;
}

unsigned toNumber(std::string_view digits) {
  unsigned value = 0;
  std::from_chars(digits.begin(), digits.end(), value);
  return value;
}

enum class FileField { First, Second };

// Only the file's name can hold a semicolon, so the other fields are taken from the two ends.
Fields split(const char *encoded, FileField file) {
  std::string_view text = encoded ? encoded : "";
  if (text.size() < 3 || !text.starts_with(';') || !text.ends_with(";;")) return {.first = text, .second = {}};
  text = text.substr(1, text.size() - 3);
  Fields fields;
  fields.column = toNumber(takeLast(text));
  fields.line = toNumber(takeLast(text));
  const size_t separator = file == FileField::First ? text.rfind(';') : text.find(';');
  fields.first = text.substr(0, separator);
  fields.second = text.substr(separator + 1);
  return fields;
}

// Flang puts the file first, by its whole path. No expression starts with a slash.
Fields splitName(const char *encoded) {
  if (!encoded || !std::string_view(encoded).starts_with(";/")) return split(encoded, FileField::Second);
  Fields fields = split(encoded, FileField::First);
  std::swap(fields.first, fields.second);
  return fields;
}

} // namespace

Place Site::place() const {
  if (isCode()) return placeOfReturnAddress(address());
  const Fields fields = split(static_cast<const char *>(address().pointer()), FileField::First);
  if (fields.first == unknown) return {};
  return {std::string(fields.first), std::string(fields.second), fields.line, fields.column};
}

std::string Site::describe() const {
  const Place where = place();
  if (!where.known()) return where.file;
  if (where.column == 0) return fmt::format("{}:{}", where.file, where.line);
  return fmt::format("{}:{}:{}", where.file, where.line, where.column);
}

Site Site::persistent() const {
  const Place where = place();
  return ofText(intern(fmt::format(";{};{};{};{};;", where.file, where.function, where.line, where.column)));
}

std::string Name::expression() const {
  const std::string_view expression = splitName(text_).first;
  return std::string(expression == unknown ? "" : expression);
}

Place Name::declaration() const {
  const Fields fields = splitName(text_);
  return {std::string(fields.second), {}, fields.line, fields.column};
}

std::string Name::describe(HostAddress address) const {
  const std::string text = expression();
  return text.empty() ? fmt::format("the data at {}", address.pointer()) : fmt::format("'{}'", text);
}

Name Name::persistent() const { return text_ ? Name(intern(text_)) : Name(); }

const char *intern(const std::string &text) {
  static constinit SpinLock lock;
  static auto *texts = new std::unordered_set<std::string>;
  const std::lock_guard guard(lock);
  return texts->insert(text).first->c_str();
}

} // namespace ferry
