! gfortran's own acc_attach and acc_detach work beside Ferry's module.
! REQUIRES: gfortran-16
! RUN: rm -rf %t.modules && mkdir %t.modules
! RUN: %gfortran-linked -J%t.modules %source-dir/include/ferry/openacc.f90 %s -o %t && %run %t
program main
  use ferry_openacc
  use openacc, only: acc_attach, acc_detach
  implicit none
  type holder
    real, pointer :: values(:)
  end type
  type(holder) :: h
  real, target :: values(3) = 1
  h%values => values
  !$acc data copy(values) copyin(h)
  call acc_attach(h%values)
  !$acc serial present(h)
  h%values(2) = 5
  !$acc end serial
  call acc_detach(h%values)
  ! On purpose: stale-on-host
  if (values(2) /= 1) error stop 'the pointer leads to the device'
  !$acc end data
  if (values(2) /= 5) error stop 'the array comes back'
end program
