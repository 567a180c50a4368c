#include "support/environment.h"

#include "support/report.h"
#include "support/spin_lock.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <mutex>
#include <set>

namespace ferry::environment {
namespace {

std::nullopt_t reject(const char *variable, const std::string &value, std::string_view expected) {
  static constinit SpinLock lock;
  static auto *reported = new std::set<std::string>;
  const std::lock_guard guard(lock);
  if (reported->insert(variable + ('=' + value)).second)
    report(Severity::Warning, {}, fmt::format("{}='{}' is ignored: expected {}", variable, value, expected));
  return std::nullopt;
}

std::optional<size_t> positionAmong(llvm::StringRef value, std::initializer_list<std::string_view> choices) {
  const auto *found = std::ranges::find_if(choices, [&](auto choice) { return value.equals_insensitive(choice); });
  if (found == choices.end()) return std::nullopt;
  return found - choices.begin();
}

} // namespace

std::optional<std::string> text(const char *variable) {
  const llvm::StringRef value = llvm::StringRef(std::getenv(variable)).trim();
  if (value.empty()) return std::nullopt;
  return value.str();
}

std::optional<bool> flag(const char *variable) {
  const auto value = text(variable);
  if (!value) return std::nullopt;
  if (positionAmong(*value, {"1", "true", "on", "yes"})) return true;
  if (positionAmong(*value, {"0", "false", "off", "no"})) return false;
  return reject(variable, *value, "true or false");
}

std::optional<std::int64_t> integer(const char *variable, std::int64_t least, std::int64_t most) {
  const auto value = text(variable);
  if (!value) return std::nullopt;
  llvm::StringRef digits = *value;
  digits.consume_front("+");
  const int base = digits.consume_front_insensitive("0x") ? 16 : 10;
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, base);
  if (error == std::errc() && end == digits.end() && least <= number && number <= most) return number;
  return reject(variable, *value, fmt::format("a whole number from {} to {}", least, most));
}

std::optional<std::size_t> bytes(const char *variable) {
  const auto value = text(variable);
  if (!value) return std::nullopt;
  const llvm::StringRef whole = *value;
  double amount = -1;
  const char *end = std::from_chars(whole.begin(), whole.end(), amount, std::chars_format::fixed).ptr;
  llvm::StringRef unit = whole.drop_front(end - whole.begin()).ltrim();
  if (!unit.consume_back_insensitive("ib")) unit.consume_back_insensitive("b");
  if (const auto power = positionAmong(unit, {"", "k", "m", "g", "t"})) {
    amount = std::ldexp(amount, 10 * static_cast<int>(*power));
    if (amount >= 0 && amount < 0x1p63) return static_cast<std::size_t>(amount);
  }
  return reject(variable, *value, "a size such as 4096, 512M or 1.5GiB");
}

std::optional<std::size_t> choice(const char *variable, std::initializer_list<std::string_view> choices) {
  const auto value = text(variable);
  if (!value) return std::nullopt;
  if (const auto position = positionAmong(*value, choices)) return position;
  std::string list;
  for (const std::string_view name : choices) list += fmt::format("{}{}", list.empty() ? "" : ", ", name);
  return reject(variable, *value, "one of " + list);
}

} // namespace ferry::environment
