! heat [SIDE [MOST_STEPS]]: the steady temperature of a square plate, by red-black over-relaxation with OpenACC.
! The edges are held at values for which the answer is known, so the program checks itself.
module plates
  implicit none
  integer, parameter :: wp = kind(1d0)

  type plate
    integer :: side
    real(wp), allocatable :: temperature(:, :) ! with its edges at 0 and side + 1
  end type

  real(wp) :: relaxation
  !$acc declare create(relaxation)

contains

  ! The five-point stencil has no error for this function.
  pure real(wp) function exact(i, j, side)
    integer, intent(in) :: i, j, side
    real(wp) :: x, y
    x = real(i, wp) / (side + 1)
    y = real(j, wp) / (side + 1)
    exact = x**3 - 3 * x * y**2 + x * y
  end function

  subroutine create(p, side)
    type(plate), intent(out) :: p
    integer, intent(in) :: side
    integer :: i, j
    p%side = side
    allocate(p%temperature(0:side + 1, 0:side + 1))
    do concurrent (i = 0:side + 1, j = 0:side + 1)
      p%temperature(i, j) = exact(i, j, side)
    end do
    p%temperature(1:side, 1:side) = 0
    relaxation = 2 / (1 + sin(acos(-1.0_wp) / (side + 1)))
    !$acc update device(relaxation)
  end subroutine

  ! Queues one sweep over the points of one colour.
  subroutine relax(t, side, colour)
    integer, intent(in) :: side, colour
    real(wp), intent(inout) :: t(0:side + 1, 0:side + 1)
    integer :: i, j
    !$acc parallel loop present(t, relaxation) async
    do j = 1, side
      !$acc loop
      do i = 1 + mod(j + colour, 2), side, 2
        t(i, j) = t(i, j) + relaxation * ((t(i - 1, j) + t(i + 1, j) + t(i, j - 1) + t(i, j + 1)) / 4 - t(i, j))
      end do
    end do
  end subroutine

  real(wp) function residual(p)
    type(plate), intent(in) :: p
    real(wp) :: largest
    integer :: i, j
    largest = 0
    !$acc parallel loop collapse(2) present(p) reduction(max:largest) wait
    do j = 1, p%side
      do i = 1, p%side
        largest = max(largest, abs(p%temperature(i - 1, j) + p%temperature(i + 1, j) + p%temperature(i, j - 1) &
                                   + p%temperature(i, j + 1) - 4 * p%temperature(i, j)))
      end do
    end do
    residual = largest
  end function
end module

program heat
  use, intrinsic :: iso_fortran_env, only: error_unit
  use plates
  implicit none
  integer, parameter :: steps_between_checks = 10
  type(plate) :: p
  integer :: side, most_steps, steps, i, j
  real(wp) :: error

  side = argument(1, 'SIDE', 200, 10000)
  most_steps = argument(2, 'MOST_STEPS', 100000, huge(0) - 1)
  call create(p, side)

  !$acc enter data copyin(p)
  !$acc enter data copyin(p%temperature)
  do steps = 1, most_steps
    call relax(p%temperature, side, 0)
    call relax(p%temperature, side, 1)
    if (mod(steps, steps_between_checks) /= 0) cycle
    if (residual(p) < 1e-12_wp) exit
  end do
  !$acc exit data copyout(p%temperature) wait
  !$acc exit data delete(p)

  error = maxval([((abs(p%temperature(i, j) - exact(i, j, side)), i = 1, side), j = 1, side)])
  write (*, '(i0, a, i0, a, es8.2, 2a)') side**2, ' unknowns, ', min(steps, most_steps), ' steps, largest error ', &
    error, ': ', trim(merge('converged    ', 'not converged', error < 1e-6_wp))
  if (.not. error < 1e-6_wp) stop 1, quiet=.true.

contains

  integer function argument(position, name, default, most)
    integer, intent(in) :: position, default, most
    character(*), intent(in) :: name
    character(64) :: text
    integer :: status
    argument = default
    if (command_argument_count() < position) return
    call get_command_argument(position, text)
    read (text, '(i64)', iostat=status) argument
    if (status == 0 .and. argument >= 1 .and. argument <= most) return
    write (error_unit, '(2a, i0, 3a)') name, ' must be a number from 1 to ', most, ", not '", trim(text), "'"
    stop 2, quiet=.true.
  end function
end program
