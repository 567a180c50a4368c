! Without a list of declared globals, a module's array still has a device copy that routines reach.
! REQUIRES: gfortran-lists-no-globals
! UNSUPPORTED: checked
! RUN: rm -rf %t.modules && mkdir %t.modules
! RUN: %gfortran -J%t.modules %s -o %t && %run %t 2>&1 | FileCheck %s --implicit-check-not=warning
module used_by_main
  real, allocatable :: entered(:)
  !$acc declare create(entered)
contains
  subroutine double_entered
    !$acc routine seq
    entered = 2 * entered
  end subroutine
end module

module hidden_from_main
  real, allocatable :: updated(:)
  !$acc declare create(updated)
contains
  subroutine double_updated
    !$acc routine seq
    updated = 2 * updated
  end subroutine
end module

subroutine update_and_double
  use hidden_from_main
  allocate(updated(3), source=1.0)
  ! CHECK: unlisted.f90:[[@LINE+1]]{{.*}} warning: a global that must be present here is not
  !$acc update device(updated)
  updated = 0
  !$acc serial
  call double_updated
  !$acc end serial
  !$acc update self(updated)
  if (any(updated /= 2)) error stop 'an updated array'
end subroutine

program main
  use used_by_main
  allocate(entered(3), source=1.0)
  !$acc enter data copyin(entered)
  entered = 0
  !$acc serial
  call double_entered
  !$acc end serial
  !$acc exit data copyout(entered)
  if (any(entered /= 2)) error stop 'an entered array'
  call update_and_double
end program
