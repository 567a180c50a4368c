! fortran WORKLOAD
! Workloads of overheads.cpp as Flang compiles them. Prints the nanoseconds of one operation, best of five rounds.
program fortran
  use omp_lib
  implicit none
  integer, parameter :: operations = 5000, rounds = 6
  character(32) :: workload
  integer, allocatable :: a(:), b(:), c(:), d(:), e(:), f(:), g(:), h(:)
  integer :: s(16), t(16), u(16), v(16), w(16), x(16), y(16), z(16), round
  real :: values(4096)
  real(8) :: start, best

  call get_command_argument(1, workload)
  allocate(a(64), b(64), c(64), d(64), e(64), f(64), g(64), h(64), source=0)
  s = 0; t = 0; u = 0; v = 0; w = 0; x = 0; y = 0; z = 0
  values = 0
  best = huge(best)
  !$omp target data map(a, b, c, d, e, f, g, h, values)
  do round = 1, rounds
    start = omp_get_wtime()
    call run_round
    if (round > 1) best = min(best, omp_get_wtime() - start)
  end do
  !$omp end target data

  if (workload /= "launch-empty" .and. a(1) + s(1) + nint(values(4096)) /= rounds * operations) error stop "wrong result"
  print '(f0.1)', best * 1d9 / operations

contains

  subroutine run_round
    integer :: operation, i
    select case (workload)
    case ("launch-empty")
      do operation = 1, operations
        !$omp target
        !$omp end target
      end do
    case ("launch-allocatables")
      do operation = 1, operations
        !$omp target
        a(1) = a(1) + 1 + b(1) + c(1) + d(1) + e(1) + f(1) + g(1) + h(1)
        !$omp end target
      end do
    case ("launch-copy")
      do operation = 1, operations
        !$omp target
        s(1) = s(1) + 1 + t(1) + u(1) + v(1) + w(1) + x(1) + y(1) + z(1)
        !$omp end target
      end do
    case ("teams-loop")
      do operation = 1, operations
        !$omp target teams distribute parallel do
        do i = 1, 4096
          values(i) = values(i) + 1
        end do
      end do
    case default
      error stop "no such workload: " // trim(workload)
    end select
  end subroutine
end program
