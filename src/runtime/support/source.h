// Names and places in the user's source, kept as one word each and parsed only for a message.
// The text has the form ";first;second;line;column;;" that LLVM's compilers emit.
#pragma once

#include <ferry/address.h>

#include <string>

namespace ferry {

struct Place {
  std::string file, function;
  unsigned line = 0, column = 0;

  bool known() const { return line != 0; }
};

// Where a construct or a call stands.
class Site {
public:
  Site() = default;
  // ";file;function;line;column;;", or null.
  static Site ofText(const char *text) { return Site(HostAddress(text).bits()); }
  // For callers that pass no text.
  static Site ofReturnAddress(const void *address) { return Site(HostAddress(address).bits() | codeBit); }

  Place place() const;
  // "file:line:column", or the best that is known without debug information.
  [[gnu::noinline]] std::string describe() const;

  HostAddress address() const { return HostAddress(bits_ & ~codeBit); }
  bool isCode() const { return (bits_ & codeBit) != 0; }
  // A copy that stays valid after the caller's library is unloaded.
  Site persistent() const;

  bool operator==(const Site &) const = default;

private:
  static constexpr std::uintptr_t codeBit = std::uintptr_t{1} << 63;
  explicit Site(std::uintptr_t bits) : bits_(bits) {}

  std::uintptr_t bits_ = 0;
};

// A list item as the user wrote it.
class Name {
public:
  Name() = default;
  // ";expression;file;line;column;;", the bare expression, or null.
  explicit Name(const char *text) : text_(text) {}

  // Empty without debug information.
  [[gnu::noinline]] std::string expression() const;
  Place declaration() const;
  // "'expression'", or the address where the name is not known.
  [[gnu::noinline]] std::string describe(HostAddress address) const;

  HostAddress address() const { return HostAddress(text_); }
  Name persistent() const;

  bool operator==(const Name &) const = default;

private:
  const char *text_ = nullptr;
};

// A copy of `text` that lives as long as the process. Equal texts share one copy.
const char *intern(const std::string &text);

} // namespace ferry
