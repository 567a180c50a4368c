#pragma once

#include "abi/openacc/tgt/section.h"

namespace ferry::acc::tgt {

// Turns a directive's arguments into the list of a job. For a kernel, whose sizes must be in the job's launch
// already, the words of the list become its parameters. It must live until the job has been run or submitted.
class Decoder {
public:
  enum class References { Dynamic, Structured };

  Decoder(Job &job, References references) : job_(job), list_(job.list()), references_(references) {}

  void decode(const Arguments &arguments);

private:
  struct Argument {
    HostAddress base, pointer;
    std::int64_t bytes;
    TypeFlags type;
    Name name;
    const FortranDescriptor *fortran;
    const Bounds *bounds;
    std::optional<MemRefPart> memRef;

    static Argument at(const Arguments &arguments, std::size_t index);
    // The address from which the program reaches the elements, and those.
    HostAddress origin() const;
    Section section() const;
  };

  void addValue(const Argument &argument);
  void addPrivate(const Argument &argument);
  void addPrivateArray(const Argument &argument);
  std::size_t countInstances(const Argument &argument);
  std::uint32_t addPrivateCopy(const Argument &argument, HostRange range, HostAddress base, std::uint32_t word);
  void addMapped(const Argument &argument);
  void addDescriptor(const Argument &argument, HostAddress firstElement);
  void addMemRefWords(const Argument &argument, HostAddress firstElement);
  void addSection(const Argument &argument, const Section &section, std::uint32_t word);
  MapFlags flagsOf(const Argument &argument) const;
  void announce(const Arguments &arguments) const;

  Construct::Kind kind() const { return job_.construct().kind; }
  bool isKernel() const { return kind() == Construct::Kind::Region; }
  std::uint32_t addParameter(HostAddress value) { return isKernel() ? list_.addWord(value.bits()) : noIndex; }
  MapFlags hold() const { return references_ == References::Structured ? Map::Hold : MapFlags(); }

  Job &job_;
  MapList &list_;
  References references_;
  // The first values of private storage that has several instances, or is zeroed.
  std::vector<std::vector<std::byte>> initialValues_;
};

} // namespace ferry::acc::tgt
