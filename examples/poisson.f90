! Poisson's equation on a square, by red-black successive over-relaxation with OpenMP offload.
!   poisson [POINTS_PER_SIDE]
program poisson
  implicit none
  real(8), parameter :: pi = acos(-1d0), tolerance = 1d-11
  real(8), allocatable :: u(:, :), load(:, :), wave(:)
  real(8) :: angle, weight, change
  integer :: side, sweeps, i, j
  logical :: right

  side = points_per_side()
  angle = pi / (side + 1)
  weight = 2 / (1 + sin(angle))

  ! The load is chosen so that the exact answer of the discrete problem is a product of two waves.
  wave = [(sin(i * angle), i = 1, side)]
  allocate(u(0:side + 1, 0:side + 1), load(side, side), source=0d0)
  do j = 1, side
    load(:, j) = (4 - 4 * cos(angle)) * wave * wave(j)
  end do

  !$omp target data map(tofrom: u) map(to: load)
  do sweeps = 1, 20 * side
    change = relax(u, load, side, weight, 0)
    change = max(change, relax(u, load, side, weight, 1))
    if (change < tolerance) exit
  end do
  !$omp end target data

  right = all([(abs(u(1:side, j) - wave * wave(j)) < 1d-7, j = 1, side)])
  print '(i0, " unknowns, ", i0, " sweeps: ", a)', side**2, sweeps, trim(merge("converged", "WRONG    ", right))
  if (.not. right) stop 1

contains

  ! Updates the points of one colour, and returns the largest change.
  function relax(u, load, side, weight, colour) result(largest)
    integer, value :: side, colour
    real(8), intent(inout) :: u(0:side + 1, 0:side + 1)
    real(8), intent(in) :: load(side, side)
    real(8), value :: weight
    real(8) :: largest, step
    integer :: i, j

    largest = 0
    !$omp target teams distribute parallel do private(i, step) reduction(max: largest)
    do j = 1, side
      do i = 1 + mod(j + colour, 2), side, 2
        step = weight * ((u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) + load(i, j)) / 4 - u(i, j))
        u(i, j) = u(i, j) + step
        largest = max(largest, abs(step))
      end do
    end do
  end function

  integer function points_per_side()
    character(32) :: word
    integer :: status

    points_per_side = 100
    if (command_argument_count() == 0) return
    call get_command_argument(1, word)
    read (word, *, iostat=status) points_per_side
    if (status /= 0 .or. points_per_side < 2 .or. points_per_side > 10000) &
      error stop "POINTS_PER_SIDE must be a number from 2 to 10000, not '" // trim(word) // "'"
  end function
end program
