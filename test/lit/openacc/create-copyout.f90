! RUN: %gfortran %s -o %t && %run %t
! An allocatable entered with create and left with copyout: descriptor, pointer and data all go,
! however often, and its neighbour is unharmed.
program create_copyout
  use openacc
  implicit none
  real, allocatable :: field(:, :), neighbour(:)
  integer :: round
  allocate(field(30, 20), neighbour(50))
  neighbour = 4
  !$acc enter data copyin(neighbour)
  neighbour = 0
  do round = 1, 1000
    !$acc enter data create(field)
    !$acc kernels present(field, neighbour)
    ! On purpose: stale-on-device
    field = round + neighbour(7)
    !$acc end kernels
    !$acc exit data copyout(field)
    if (any(field /= round + 4)) error stop "field"
    if (acc_is_present(field)) error stop "field is still present"
  end do
  !$acc exit data copyout(neighbour)
  if (any(neighbour /= 4)) error stop "neighbour"
end program
