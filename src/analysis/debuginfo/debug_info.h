// What the debug information of the running program says about its code and its data. Safe under threads.
#pragma once

#include "support/source.h"

#include <optional>
#include <span>
#include <vector>

namespace ferry::debuginfo {

Place placeOfCall(HostAddress returnAddress);
// For a call that has not returned yet: if it stands in a system header or a library without lines, the first
// call further out that does not.
Place placeOfOwnCode(HostAddress returnAddress);

// The compiler's text where it has a line, and otherwise the place of the call.
Place placeOfConstruct(Site site, HostAddress returnAddress);

// What is known of a variable's type.
struct Shape {
  struct Pointer {
    std::size_t offset;
    std::string member; // with its separator: ".data" or "%data"
  };

  // Of the innermost element of an array or a pointee, or of the variable itself.
  std::size_t elementBytes = 0;
  bool scalarElements = false;
  // Of an array whose size is fixed.
  std::size_t arrayBytes = 0;
  bool fortran = false;
  std::vector<Pointer> pointers;
};

// Of a list item such as "mesh->cells[0:n]", as the code at the call sees it. `declaredAt` is the line of the
// variable that it starts with, or zero.
Shape shapeOf(HostAddress returnAddress, std::string_view expression, unsigned declaredAt);

struct Variable {
  std::string name;
  Shape shape;
  // Of its first element.
  HostAddress address;
};

// The variable that holds `data` or points to one of `starts`, seen from a call that has not returned yet.
std::optional<Variable> findVariable(HostAddress returnAddress, HostRange data, std::span<const HostAddress> starts);

// The pointer that is declared on the line of the call, if there is just one. Its address is left null.
std::optional<Variable> pointerDeclaredAt(HostAddress returnAddress);

struct StaticObject {
  std::string name;
  HostRange range;
  // Defined by the program's executable, not by a library or the compiler.
  bool programsOwn;
};

std::optional<StaticObject> staticObjectAt(HostAddress address);

// The expression without its last subscripts: "s.a" for "s.a[0:n]".
std::string_view variableOf(std::string_view expression);

} // namespace ferry::debuginfo
