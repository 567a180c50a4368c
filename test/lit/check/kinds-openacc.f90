! Each kind of finding in Fortran with OpenACC, where every name and line comes from DWARF.
! With an argument it must be silent.
!
! REQUIRES: has-gfortran
! RUN: gfortran -g %s $(%ferry flags gfortran) -o %t.plain
! RUN: not %ferry check -- %t.plain 2>&1 | FileCheck %s --check-prefixes=BOTH,PLAIN --implicit-check-not=ferry:
! RUN: %ferry check -- %t.plain fixed 2>&1 | count 0
! RUN: gfortran %s $(%ferry flags gfortran --check) -o %t.exact
! RUN: not %ferry check -- %t.exact 2>&1 | FileCheck %s --check-prefixes=BOTH,EXACT --implicit-check-not=ferry:
! RUN: %ferry check -- %t.exact fixed 2>&1 | count 0
program kinds
  implicit none
  integer, parameter :: n = 100
  logical :: fixed
  real(8), volatile :: sink

  fixed = command_argument_count() > 0
  call leak
  call dangling
  call stale
  call uninitialised
  call out_of_bounds
  call unmapped

contains

  subroutine leak
    real(8), save :: kept(n) = 1
    ! BOTH: f90:[[#@LINE+3]]:{{.*}} ferry: leak: 'kept' is still mapped at exit
    ! BOTH-NEXT: elements 1 to 100 (bytes 0 to 799)
    ! BOTH: fix: match each entry with 'exit data delete(kept)'
    !$acc enter data copyin(kept)
    !$acc exit data delete(kept) if(fixed)
  end subroutine

  subroutine dangling
    real(8), allocatable :: gone(:)
    allocate(gone(n), source=1d0)
    !$acc data copyin(gone)
    ! BOTH: f90:[[#@LINE+1]]:{{.*}} ferry: dangling: 'gone' is freed while it is mapped
    if (.not. fixed) deallocate(gone)
    !$acc end data
  end subroutine

  subroutine stale
    real(8), allocatable :: input(:), output(:)
    integer :: i
    allocate(input(n), output(n), source=1d0)
    !$acc data copyin(input, output)
    input(41) = 5
    !$acc update device(input) if(fixed)
    !$acc parallel loop
    do i = 1, n
      ! BOTH: f90:[[#@LINE+3]]:{{.*}} ferry: stale-on-device: a kernel reads 'input'
      ! BOTH-NEXT: element 41 (bytes 320 to 327)
      ! EXACT: written here: {{.*}}f90:[[#@LINE-6]]
      output(i) = 2 * input(i)
    end do
    !$acc update self(output) if(fixed)
    ! EXACT: f90:[[#@LINE+3]]:{{.*}} ferry: stale-on-host: the host reads 'output'
    ! EXACT-NEXT: element 7 (bytes 48 to 55)
    ! EXACT: fix: add 'update self(output)' before the read
    sink = output(7)
    !$acc end data
  end subroutine

  subroutine uninitialised
    real(8) :: total(n)
    integer :: i
    total = 0
    !$acc data copyin(total) if(fixed)
    !$acc parallel loop create(total)
    do i = 1, n
      ! BOTH: f90:[[#@LINE+1]]:{{.*}} ferry: uninitialised: a kernel reads bytes of 'total'
      total(i) = total(i) + 1
    end do
    !$acc end data
  end subroutine

  subroutine out_of_bounds
    real(8) :: row(n)
    integer :: i, last
    last = merge(50, 51, fixed)
    row = 0
    ! PLAIN: f90:[[#@LINE+1]]:{{.*}} ferry: out-of-bounds: a kernel writes outside the device storage of 'row'
    !$acc parallel loop copy(row(1:50))
    do i = 1, last
      ! EXACT: f90:[[#@LINE+2]]:{{.*}} ferry: out-of-bounds: a kernel writes outside the device storage of 'row'
      ! BOTH-NEXT: element 51 (bytes 400 to 407)
      row(i) = 0.1d0
    end do
  end subroutine

  subroutine unmapped
    type mesh
      real(8), allocatable :: cells(:)
    end type
    type(mesh) :: grid
    allocate(grid%cells(n), source=1d0)
    !$acc data copyin(grid)
    !$acc data copy(grid%cells) if(fixed)
    !$acc serial present(grid)
    ! EXACT: f90:[[#@LINE+1]]:{{.*}} ferry: unmapped: a kernel writes 'grid%cells' in the host's memory
    grid%cells(3) = 2
    !$acc end serial
    !$acc end data
    !$acc end data
  end subroutine
end program
