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
  // `kind` is the construct's, which the caller has as a constant.
  Decoder(const Construct &construct, Construct::Kind kind, MapList &list)
      : construct_(construct), kind_(kind), list_(list) {}

  // Each parameter of a region, and each address that a data construct returns, gets a word, in order.
  void decode(const Arguments &arguments);
  // After a data construct has begun: gives the program the addresses of its `use_device_ptr` clauses.
  [[gnu::noinline]] void returnAddresses(const Arguments &arguments) const;

  // For a mapper's calls.
  [[gnu::flatten]] void addComponent(void *base, void *begin, std::int64_t bytes, MapTypes type, const char *name);
  const Construct &construct() const { return construct_; }

private:
  struct Argument {
    HostAddress base, begin;
    std::int64_t bytes;
    MapTypes type;
    Name name;
  };

  [[gnu::noinline, gnu::flatten]] void decodeSpecial(const Arguments &arguments, std::uint32_t position);
  static Argument read(const Arguments &arguments, std::uint32_t position);
  MapItem itemOf(const Argument &argument) const;
  [[gnu::noinline]] HostRange unusualRange(HostAddress begin, std::int64_t bytes, MapTypes type, Name itemName) const;
  void addData(const Argument &argument, HostAddress parentBase, bool wantsWord);
  void addPointee(const Argument &argument, MapItem pointee, std::uint32_t parent, bool wantsWord);
  void addAttachment(const Argument &argument);
  [[gnu::noinline]] void addCapture(const Argument &argument);
  [[gnu::noinline]] void addPrivate(const Argument &argument);
  [[gnu::noinline]] void expand(const Argument &argument, Mapper mapper, bool wantsWord);
  [[gnu::noinline]] void checkStack() const;
  std::uint32_t findParent(HostAddress base);
  bool enters() const { return kind_ == Construct::Kind::Region || kind_ == Construct::Kind::Enter; }

  const Construct &construct_;
  const Construct::Kind kind_;
  MapList &list_;
  std::uint32_t lastParent_ = noIndex, lastPointee_ = noIndex;
  // The item whose mapper is running.
  const Argument *mapped_ = nullptr;
  HostAddress mapperCalledAt_; // on the stack
};

// Tells the listeners what the compiler passed.
[[gnu::noinline]] void announceClauses(const Construct &construct, const Arguments &arguments);

} // namespace ferry::openmp
