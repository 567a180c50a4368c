#include "debuginfo/debug_info.h"
#include "debuginfo/location.h"

#include <llvm/ADT/StringExtras.h>

#include <dwarf.h>

#include <deque>
#include <ranges>

namespace ferry::debuginfo {
namespace {

constexpr int deepestMember = 3, mostFrames = 4;

// A type without its typedefs and qualifiers.
class Type {
public:
  static std::optional<Type> of(Dwarf_Die die) {
    Dwarf_Attribute attribute;
    if (!dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &attribute), &die)) return std::nullopt;
    return dwarf_peel_type(&die, &die) == 0 ? std::optional(Type(die)) : std::nullopt;
  }

  bool isReference() const { return tag_ == DW_TAG_reference_type || tag_ == DW_TAG_rvalue_reference_type; }
  bool isArray() const { return tag_ == DW_TAG_array_type; }
  bool isStruct() const { return tag_ == DW_TAG_structure_type || tag_ == DW_TAG_class_type; }
  bool isScalar() const { return tag_ == DW_TAG_base_type; }
  // A Fortran descriptor starts with the address of its data.
  bool isPointer() const {
    Dwarf_Die die = die_;
    return tag_ == DW_TAG_pointer_type || isReference() || dwarf_hasattr(&die, DW_AT_data_location);
  }
  std::optional<Type> inner() const { return of(die_); }

  // Zero unless it is fixed.
  std::size_t bytes() const {
    Dwarf_Die die = die_;
    Dwarf_Word size = 0;
    const bool fixed = std::ranges::all_of(childrenOf(die), [](Dwarf_Die child) {
      return dwarf_tag(&child) != DW_TAG_subrange_type || numberOf(child, DW_AT_count) ||
             numberOf(child, DW_AT_upper_bound);
    });
    return fixed && dwarf_aggregate_size(&die, &size) == 0 ? size : 0;
  }

  std::vector<Dwarf_Die> members() const {
    std::vector<Dwarf_Die> members = isStruct() ? childrenOf(die_) : std::vector<Dwarf_Die>();
    std::erase_if(members, [](Dwarf_Die member) {
      return dwarf_tag(&member) != DW_TAG_member || !numberOf(member, DW_AT_data_member_location);
    });
    return members;
  }

  Type element() const {
    std::optional<Type> type = isPointer() && !isArray() ? inner() : *this;
    while (type && type->isArray()) type = type->inner();
    return type.value_or(*this);
  }

private:
  explicit Type(Dwarf_Die die) : die_(die), tag_(dwarf_tag(&die)) {}

  Dwarf_Die die_;
  int tag_;
};

bool isFortran(Dwarf_Die unit) {
  const int language = dwarf_srclang(&unit);
  return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95 ||
         language == DW_LANG_Fortran03 || language == DW_LANG_Fortran08;
}

Shape shapeOfType(Type type, bool fortran) {
  if (type.isReference()) type = type.inner().value_or(type);
  const Type element = type.element();
  Shape shape{.elementBytes = element.isPointer() && !element.inner() ? 0 : element.bytes(),
              .scalarElements = element.isScalar(),
              .arrayBytes = type.isArray() && !type.isPointer() ? type.bytes() : 0,
              .fortran = fortran};
  for (const Dwarf_Die member : element.members())
    if (const auto memberType = Type::of(member); memberType && memberType->isPointer())
      shape.pointers.push_back(
          {*numberOf(member, DW_AT_data_member_location), (fortran ? "%" : ".") + std::string(nameOf(member))});
  return shape;
}

// Innermost first.
std::vector<Dwarf_Die> variablesIn(std::span<const Dwarf_Die> scopes) {
  std::vector<Dwarf_Die> variables;
  const auto addFrom = [&](Dwarf_Die scope) {
    for (Dwarf_Die child : childrenOf(scope))
      if (dwarf_tag(&child) == DW_TAG_variable || dwarf_tag(&child) == DW_TAG_formal_parameter)
        variables.push_back(child);
  };
  for (Dwarf_Die scope : scopes | std::views::reverse) {
    addFrom(scope);
    // An inlined copy leaves its static variables, and those without a location, to the original.
    Dwarf_Attribute origin;
    if (dwarf_formref_die(dwarf_attr(&scope, DW_AT_abstract_origin, &origin), &scope)) addFrom(scope);
  }
  return variables;
}

// "mesh", "cells" and "mass" for "mesh->cells[i].mass[0:n]".
std::vector<llvm::StringRef> namesIn(llvm::StringRef expression) {
  std::vector<llvm::StringRef> names;
  for (int depth = 0; !expression.empty();) {
    const llvm::StringRef name = expression.take_while([](char each) { return llvm::isAlnum(each) || each == '_'; });
    if (depth == 0 && !name.empty()) names.push_back(name);
    depth += (expression[0] == '[' || expression[0] == '(') - (expression[0] == ']' || expression[0] == ')');
    expression = expression.drop_front(std::max<std::size_t>(name.size(), 1));
  }
  return names;
}

std::optional<Type> typeOfNamed(std::span<const Dwarf_Die> candidates, llvm::StringRef name, unsigned line = 0) {
  for (const Dwarf_Die each : candidates)
    if (name == llvm::StringRef(nameOf(each)) && (line == 0 || numberOf(each, DW_AT_decl_line) == line))
      return Type::of(each);
  return std::nullopt;
}

// Looks for the shortest way from a frame's variables to some data.
class Search {
public:
  Search(HostRange data, std::span<const HostAddress> starts, bool fortran)
      : data_(data), starts_(starts), fortran_(fortran) {}

  std::optional<Variable> among(std::span<const Dwarf_Die> variables, const Locator &locator) {
    pending_.clear();
    for (const Dwarf_Die variable : variables) {
      const std::string_view name = nameOf(variable);
      const auto type = Type::of(variable);
      if (!type || name.empty() || name.contains('.')) continue;
      if (const auto location = locator.locate(variable)) pending_.push_back({std::string(name), *type, *location});
    }
    std::optional<Variable> holder;
    for (; !pending_.empty(); pending_.pop_front()) {
      const Object &object = pending_.front();
      const HostAddress address(object.location.bits);
      const auto found = [&](HostAddress at) { return Variable{object.name, shapeOfType(object.type, fortran_), at}; };
      if (object.type.isPointer()) {
        const HostAddress target(object.location.isValue ? address.bits() : readWord(address).value_or(0));
        const auto pointee = object.type.inner();
        if (pointee && pointee->isPointer() && object.type.isReference()) {
          pending_.push_back({object.name, *pointee, {target.bits()}, object.depth});
          continue;
        }
        if (isStart(target) && (data_.empty() || !pointee || !pointee->isStruct() || pointee->bytes() <= data_.size()))
          return found(target);
        if (target && pointee) addMembers(object, *pointee, target, object.type.isReference() ? "." : "->");
        if (!object.location.isValue && address == data_.begin && !holder) holder = found(address);
      } else if (!object.location.isValue) {
        const HostRange storage = HostRange::of(address, object.type.bytes());
        if (storage.empty() ? !isStart(address) : !storage.contains(data_.begin)) {
          addMembers(object, object.type, address, ".");
        } else if (object.type.isStruct() && !data_.contains(storage)) {
          holder = found(address);
          addMembers(object, object.type, address, ".");
        } else {
          return found(address);
        }
      }
    }
    return holder;
  }

private:
  struct Object {
    std::string name;
    Type type;
    Location location;
    int depth = 0;
  };

  bool isStart(HostAddress address) const { return address && std::ranges::contains(starts_, address); }

  void addMembers(const Object &parent, Type type, HostAddress address, const char *separator) {
    if (parent.depth == deepestMember) return;
    for (const Dwarf_Die member : type.members())
      if (const auto memberType = Type::of(member))
        pending_.push_back({parent.name + (fortran_ ? "%" : separator) + std::string(nameOf(member)),
                            *memberType,
                            {(address + *numberOf(member, DW_AT_data_member_location)).bits()},
                            parent.depth + 1});
  }

  HostRange data_;
  std::span<const HostAddress> starts_;
  bool fortran_;
  std::deque<Object> pending_;
};

} // namespace

std::string_view variableOf(std::string_view expression) {
  std::size_t end = expression.size();
  for (int depth = 0; end != 0; --end) {
    const char last = expression[end - 1];
    if (depth == 0 && last != ']' && last != ')') break;
    depth += (last == ']' || last == ')') - (last == '[' || last == '(');
  }
  return end == 0 ? expression : expression.substr(0, end);
}

Shape shapeOf(HostAddress returnAddress, std::string_view expression, unsigned declaredAt) {
  const std::lock_guard guard(Binary::lock());
  Binary *binary = Binary::containing(returnAddress);
  const std::vector<Dwarf_Die> scopes = binary ? binary->scopesAt(returnAddress + -1) : std::vector<Dwarf_Die>();
  const std::vector<llvm::StringRef> names = namesIn(expression);
  if (scopes.empty() || names.empty()) return {};

  // With members, the line is that of the last member.
  const unsigned line = names.size() == 1 ? declaredAt : 0;
  std::optional<Type> type = typeOfNamed(variablesIn(scopes), names[0], line);
  if (!type) type = typeOfNamed(binary->globals(), names[0], line);
  for (const llvm::StringRef member : names | std::views::drop(1))
    if (type) type = typeOfNamed(type->element().members(), member);
  return type ? shapeOfType(*type, isFortran(scopes[0])) : Shape{.fortran = isFortran(scopes[0])};
}

std::optional<Variable> pointerDeclaredAt(HostAddress returnAddress) {
  const std::lock_guard guard(Binary::lock());
  Binary *binary = Binary::containing(returnAddress);
  if (!binary) return std::nullopt;
  const unsigned line = binary->placeAt(returnAddress + -1).line;
  const std::vector<Dwarf_Die> scopes = binary->scopesAt(returnAddress + -1);
  std::vector<Dwarf_Die> variables = variablesIn(scopes);
  std::erase_if(variables, [&](Dwarf_Die each) {
    const auto type = Type::of(each);
    return numberOf(each, DW_AT_decl_line) != line || !type || !type->isPointer();
  });
  if (variables.empty() || nameOf(variables.front()) != nameOf(variables.back())) return std::nullopt;
  return Variable{std::string(nameOf(variables[0])), shapeOfType(*Type::of(variables[0]), isFortran(scopes[0]))};
}

std::optional<Variable> findVariable(HostAddress returnAddress, HostRange data, std::span<const HostAddress> starts) {
  const std::lock_guard guard(Binary::lock());
  std::optional<Variable> variable;
  int frames = 0;
  forEachFrame([&](const Frame &frame) {
    if (frames == 0 && frame.resumesAt != returnAddress) return true;
    Binary *binary = Binary::containing(frame.resumesAt);
    const std::vector<Dwarf_Die> scopes = binary ? binary->scopesAt(frame.resumesAt + -1) : std::vector<Dwarf_Die>();
    const auto function = std::find_if(scopes.rbegin(), scopes.rend(),
                                       [](Dwarf_Die scope) { return dwarf_tag(&scope) == DW_TAG_subprogram; });
    if (function != scopes.rend()) {
      const Locator locator(*binary, frame, *function);
      Search search(data, starts, isFortran(scopes[0]));
      variable = search.among(variablesIn({function.base() - 1, scopes.end()}), locator);
      if (!variable) variable = search.among(binary->globals(), locator);
    }
    return !variable && ++frames < mostFrames;
  });
  return variable;
}

} // namespace ferry::debuginfo
