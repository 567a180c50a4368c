#pragma once

#include "mapping/job.h"

namespace ferry::acc {

// The C pointers and Fortran allocatables among one device's declared globals.
//
// OpenACC has `allocate` and `deallocate` act on the device too, but GCC emits no call for them, and programs that
// were written for it use `enter data` instead. To serve both kinds, an array is entered only when a construct
// requires it to be present and it is not, and leaves at the first construct after it is deallocated.
class DeclaredPointers {
public:
  // The table has no types, so any variable of the right size may turn out to be a pointer or a descriptor.
  // `deviceCopy` is where its bytes are between kernels.
  void consider(HostRange variable, DeviceAddress deviceCopy);

  bool lacksRequired(DataEnvironment &environment, const MapList &list) const;
  void enterRequired(DataEnvironment &environment, const Construct &construct, const MapList &list);
  void releaseDeallocated(DataEnvironment &environment, const Construct &construct);

  // A routine that the region calls may use any of them: in its device copy if there is one, or else where it is.
  void attachAll(MapList &region);

private:
  struct Allocatable {
    HostRange descriptor;
    HostRange entered; // empty unless this class entered it

    // Empty unless the variable is an allocated array now.
    HostRange elements() const;
    bool isLacking(DataEnvironment &environment, const MapList &list) const;
  };

  struct Word {
    HostRange variable;
    DeviceAddress deviceCopy;
    // The program has left the device's copy null, as with `declare deviceptr`, so it gets the host's value.
    bool mirrorsHost = false;
  };

  std::vector<Allocatable> allocatables_;
  std::vector<Word> words_;
};

} // namespace ferry::acc
