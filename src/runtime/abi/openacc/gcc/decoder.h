#pragma once

#include "abi/openacc/gcc/abi.h"

#include <llvm/ADT/SmallVector.h>

namespace ferry::acc::gcc {

// What the data regions around a construct have named in `deviceptr` clauses.
struct DevicePointer {
  // A C pointer variable, or the device memory of a Fortran array.
  HostRange range;
  bool isVariable;
};

// Turns a directive's clauses into the list of a job. In a compute construct and in `host_data`, word `i` of the
// list becomes what the device's code expects in `addresses[i]`.
class Decoder {
public:
  enum class Directive { Compute, Data, EnterData, ExitData, Update };

  Decoder(Directive directive, const Clauses &clauses, Job &job, Accelerator &accelerator,
          std::span<const DevicePointer> devicePointers = {})
      : directive_(directive), clauses_(clauses), job_(job), list_(job.list()), accelerator_(accelerator),
        devicePointers_(devicePointers) {}

  void decode();

  // The scalars of a `kernels` region. The host's code may read them back as soon as the call returns.
  std::span<const HostRange> implicitScalars() const { return implicitScalars_; }

  static DevicePointer devicePointerAt(const Clauses &clauses, std::size_t index);

private:
  void decodeAt(std::size_t index);
  void followIfPointer(std::size_t index);
  void addData(std::size_t index, MapFlags flags);
  HostRange descriptorOf(std::size_t data) const;
  void declareModuleArrays();
  bool addIfDevicePointer(std::size_t index);
  void addDevicePointer(std::size_t index, DevicePointer pointer);
  void addStruct(std::size_t index);
  void addDescriptor(std::size_t index);
  void addPointer(std::size_t index);
  void addAttachment(std::size_t index, PointerLink::Rule rule);
  std::uint32_t addPrivate(std::size_t index, HostRange range);
  void noteBase(const PointerLink &link);
  PointerLink linkAt(std::size_t index) const;
  std::size_t bytesOfPointer(std::size_t index) const;
  bool onlyHoldsPointer(std::size_t index);
  bool isFollowedByAttachment(std::size_t index) const;

  bool isCompute() const { return directive_ == Directive::Compute; }
  bool isDynamic() const { return directive_ == Directive::EnterData || directive_ == Directive::ExitData; }
  std::uint32_t wordOf(std::size_t index) const { return isCompute() ? static_cast<std::uint32_t>(index) : noIndex; }
  MapFlags hold() const { return isCompute() || directive_ == Directive::Data ? Map::Hold : MapFlags(); }

  Directive directive_;
  const Clauses &clauses_;
  Job &job_;
  MapList &list_;
  Accelerator &accelerator_;
  std::span<const DevicePointer> devicePointers_;

  // The clauses of the struct that is being read end here.
  std::size_t membersEnd_ = 0;
  bool structHasData_ = false;
  // The item of the last data clause, for the pointers that follow.
  std::uint32_t lastData_ = noIndex;
  llvm::SmallVector<HostRange, 8> implicitScalars_;
  llvm::SmallVector<HostAddress, 4> holdersDropped_;
};

} // namespace ferry::acc::gcc
