#include "debuginfo/location.h"

#include <dwarf.h>

#include <span>

namespace ferry::debuginfo {
namespace {

bool isRegister(const Dwarf_Op &operation) { return operation.atom >= DW_OP_reg0 && operation.atom <= DW_OP_reg31; }

} // namespace

Locator::Locator(const Binary &binary, const Frame &frame, Dwarf_Die function)
    : frame_(frame), loadBias_(binary.loaded().loadBias) {
  frameBase_ = evaluate(function, DW_AT_frame_base);
}

std::optional<Location> Locator::locate(Dwarf_Die variable) const { return evaluate(variable, DW_AT_location); }

std::optional<std::uintptr_t> Locator::registerPlus(std::size_t number, std::uintptr_t offset) const {
  if (number >= frame_.registers.size() || !frame_.registers[number]) return std::nullopt;
  return *frame_.registers[number] + offset;
}

std::optional<std::uintptr_t> Locator::operand(Dwarf_Attribute &attribute, const Dwarf_Op &operation) const {
  if (isRegister(operation)) return registerPlus(operation.atom - DW_OP_reg0, 0);
  if (operation.atom >= DW_OP_breg0 && operation.atom <= DW_OP_breg31)
    return registerPlus(operation.atom - DW_OP_breg0, operation.number);
  if (operation.atom == DW_OP_call_frame_cfa) return frame_.extent.end.bits();
  if (operation.atom == DW_OP_fbreg && frameBase_) return frameBase_->bits + operation.number;
  if (operation.atom == DW_OP_addr) return (loadBias_ + operation.number).bits();
  Dwarf_Attribute indexed;
  Dwarf_Addr address = 0;
  if (operation.atom == DW_OP_addrx && dwarf_getlocation_attr(&attribute, &operation, &indexed) == 0 &&
      dwarf_formaddr(&indexed, &address) == 0)
    return (loadBias_ + address).bits();
  return std::nullopt;
}

std::optional<Location> Locator::evaluate(Dwarf_Die die, unsigned attributeName) const {
  Dwarf_Attribute attribute;
  Dwarf_Op *operations = nullptr;
  std::size_t count = 0;
  if (!dwarf_attr(&die, attributeName, &attribute) ||
      dwarf_getlocation_addr(&attribute, frame_.resumesAt - loadBias_ - 1, &operations, &count, 1) != 1 || count == 0)
    return std::nullopt;

  std::optional<std::uintptr_t> top = operand(attribute, operations[0]);
  bool isValue = isRegister(operations[0]);
  for (const Dwarf_Op &operation : std::span(operations + 1, count - 1)) {
    if (!top) break;
    switch (operation.atom) {
    case DW_OP_deref: top = readWord(HostAddress(*top)); break;
    case DW_OP_plus_uconst: *top += operation.number; break;
    case DW_OP_stack_value: isValue = true; break;
    // Of a descriptor or a struct that has been split up, only the first word is of use.
    case DW_OP_piece: return Location{isValue ? *top : readWord(HostAddress(*top)).value_or(0), true};
    default: return std::nullopt;
    }
  }
  return top ? std::optional(Location{*top, isValue}) : std::nullopt;
}

} // namespace ferry::debuginfo
