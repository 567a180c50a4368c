#include "check/labels.h"

#include "check/heap.h"

namespace ferry::check {

const debuginfo::Shape &Label::shape() const {
  if (!knownShape) knownShape = debuginfo::shapeOf(where->returnAddress, expression, declaredAt);
  return *knownShape;
}

void Label::adopt(const std::optional<debuginfo::Variable> &variable) {
  if (!variable) return;
  expression = variable->name;
  knownShape = variable->shape;
  fromFrame = true;
}

std::optional<debuginfo::Variable> variableAt(HostAddress returnAddress, HostRange data, HostAddress base) {
  const auto block = heap::find(data.begin);
  const std::array starts{base, data.begin, block ? block->range.begin : base};
  return debuginfo::findVariable(returnAddress, data, starts);
}

Where &Labels::of(const Construct &construct) {
  Where *&where = whereIndex_[{construct.site.address().bits(), construct.returnAddress}];
  if (where) return *where;
  const HostAddress returnAddress(construct.returnAddress);
  const bool isRoutine = construct.kind == Construct::Kind::Routine && construct.name;
  where = &wheres_.emplace_back(Where{debuginfo::placeOfConstruct(construct.site, returnAddress), returnAddress,
                                      construct.language, isRoutine ? construct.name : ""});
  return *where;
}

Label &Labels::of(const Where &where, Name name, std::size_t index, HostRange data, HostAddress base,
                  const MapList *list) {
  const auto make = [&](std::uintptr_t key) {
    const auto [slot, isNew] = labelIndex_.try_emplace({&where, key});
    if (isNew) slot->second = &labels_.emplace_back(Label{&where, name.expression(), name.declaration().line});
    return slot->second;
  };
  if (name.address())
    if (Label *label = make(name.address().bits()); !label->expression.empty()) return *label;
  if (Label *known = labelIndex_.lookup({&where, index})) return *known;
  name = nameOrDescriptors(name, data.begin, list);
  Label *label = make(index);
  if (label->expression.empty() && data.begin) label->adopt(variableAt(where.returnAddress, data, base));
  return *label;
}

Label &Labels::named(const Where &where, const std::string &expression) {
  const Name name(intern(expression));
  Label *&label = labelIndex_[{&where, name.address().bits()}];
  if (!label) label = &labels_.emplace_back(Label{&where, expression});
  return *label;
}

void Labels::forgetAddresses() {
  whereIndex_.clear();
  labelIndex_.clear();
}

} // namespace ferry::check
