! RUN: %gfortran %s -o %t && %run %t
! A private pointer that is aimed at mapped data must not take that data with it when the region ends.
program private_pointer
  use openacc
  implicit none
  integer, target :: rows(16, 8)
  integer, pointer :: row(:)
  integer :: i
  rows = 1
  nullify(row)
  !$acc data copy(rows)
  !$acc parallel loop private(row) present(rows)
  do i = 1, 8
    row => rows(:, i)
    row = row + i
  end do
  ! On purpose: stale-on-host
  if (any(rows /= 1)) error stop "no device with its own memory"
  if (.not. acc_is_present(rows)) error stop "rows were released early"
  !$acc end data
  if (any(rows(3, :) /= [(1 + i, i = 1, 8)])) error stop "rows"
end program
