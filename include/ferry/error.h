#pragma once

#include <stdexcept>
#include <string>

namespace ferry {

// How the runtime and its plugins report a failure. Entry points catch it, so it never reaches a program.
// The first line of the message is the cause; further lines give details and the way out.
class Error : public std::runtime_error {
public:
  enum class Kind {
    Program,     // the program asked for something wrong
    OutOfMemory, // the device is full
    Unavailable, // no such device, or no code for it
    Driver,      // a driver call or a kernel failed
  };

  Error(Kind kind, const std::string &message) : std::runtime_error(message), kind_(kind) {}

  Kind kind() const { return kind_; }

private:
  Kind kind_;
};

} // namespace ferry
