#pragma once

#include "abi/openmp/layouts.h"
#include "mapping/map_list.h"
#include "observe/construct.h"

namespace ferry::openmp {

// LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS.
inline constinit bool alwaysAttaches = false;

// Turns the arguments of one construct into a MapList.
class Decoder {
public:
  Decoder(const Construct &construct, MapList &list) : construct_(construct), list_(list) {}

  // Each parameter of a region, and each address that a data construct returns, gets a word, in order.
  void decode(const Arguments &arguments);
  // After a data construct has begun: gives the program the addresses of its `use_device_ptr` clauses.
  void returnAddresses(const Arguments &arguments) const;

  // For a mapper's calls.
  void addComponent(void *base, void *begin, std::int64_t bytes, MapTypes type, const char *name);
  const Construct &construct() const { return construct_; }

private:
  struct Argument {
    HostAddress base, begin;
    std::int64_t bytes;
    MapTypes type;
    Name name;
  };

  void decodeSpecial(const Arguments &arguments, std::uint32_t position, Argument argument);
  MapItem itemOf(const Argument &argument) const;
  HostRange unusualRange(const Argument &argument) const;
  void addData(const Argument &argument, HostAddress parentBase, bool wantsWord);
  void addPointee(const Argument &argument, MapItem pointee, std::uint32_t parent, bool wantsWord);
  void addAttachment(const Argument &argument);
  void addCapture(const Argument &argument);
  void addPrivate(const Argument &argument);
  void expand(const Argument &argument, Mapper mapper, bool wantsWord);
  void checkStack() const;
  std::uint32_t findParent(HostAddress base);
  bool enters() const {
    return construct_.kind == Construct::Kind::Region || construct_.kind == Construct::Kind::Enter;
  }

  const Construct &construct_;
  MapList &list_;
  std::uint32_t lastParent_ = noIndex, lastPointee_ = noIndex;
  // The item whose mapper is running.
  const Argument *mapped_ = nullptr;
};

// Tells the listeners what the compiler passed.
void announceClauses(const Construct &construct, const Arguments &arguments);

} // namespace ferry::openmp
