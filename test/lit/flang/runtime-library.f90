! Regions call Flang's runtime library for array assignment, intrinsics, allocation, output and STOP.
! RUN: %flang %s -o %t
! RUN: %t | FileCheck %s
! RUN: (%t stop 2>&1 || echo "status $?") | FileCheck %s --check-prefix=STOP
! CHECK: on the device: 42 ferry
! STOP-DAG: on the device: 42 ferry
! STOP-DAG: ERROR STOP: code 7
! STOP: status 7
program runtime_library
  implicit none
  real(8), allocatable :: a(:, :), b(:, :)
  real(8) :: total
  character(8) :: word
  logical :: stops
  allocate(a(3, 3), b(3, 3), source=2d0)
  word = "  ferry"
  stops = command_argument_count() > 0
  !$omp target map(from: total) map(to: word)
  b = matmul(a, transpose(a))
  block
    real(8), allocatable :: column(:)
    column = sum(b, dim=1)
    total = maxval(column)
  end block
  print '(a, i0, 1x, a)', "on the device: ", 42, trim(adjustl(word))
  if (stops) error stop 7
  !$omp end target
  if (any(b /= 12) .or. total /= 36) error stop "wrong result"
end program
