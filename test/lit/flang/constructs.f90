! Teams, worksharing, reductions and barriers in Flang's kernels, on one thread and on more than divide the work evenly.
! RUN: %flang -O1 %s -o %t
! RUN: env OMP_NUM_THREADS=1 %run %t
! RUN: env OMP_NUM_THREADS=6 OMP_WAIT_POLICY=passive %run %t
! Built without Ferry's bitcode, the loops are the runtime's own.
! RUN: flang-22 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu %s -L%runtime-dir -o %t
! RUN: env OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive %run %t
program constructs
  use omp_lib
  implicit none
  integer, parameter :: n = 1001

  call every_iteration_runs_once
  call every_team_runs_once
  call default_teams_use_all_threads
  call reductions_span_teams
  call threads_meet_at_barriers
  call queries_give_the_devices_answers
  !$omp parallel num_threads(3)
  if (omp_get_thread_num() /= 1) call reductions_span_teams
  !$omp end parallel

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine

  subroutine every_iteration_runs_once
    integer :: visits(n), i, none
    integer(8) :: wide
    visits = 0
    none = 0
    !$omp target teams distribute parallel do num_teams(3)
    do i = 1, n
      visits(i) = visits(i) + 1
    end do
    !$omp target teams distribute parallel do
    do wide = n, 1, -1
      visits(wide) = visits(wide) + 1
    end do
    !$omp target teams distribute num_teams(7)
    do wide = 1, n
      visits(wide) = visits(wide) + 1
    end do
    !$omp target parallel do
    do wide = 1, n
      visits(wide) = visits(wide) + 1
    end do
    !$omp target teams distribute parallel do
    do i = 1, none
      visits(i) = -1
    end do
    call expect(all(visits == 4), "iterations")
  end subroutine

  subroutine every_team_runs_once
    integer :: seen(0:19)
    seen = 0
    !$omp target teams num_teams(20)
    seen(omp_get_team_num()) = seen(omp_get_team_num()) + omp_get_num_teams()
    !$omp end target teams
    call expect(all(seen == 20), "teams")
    !$omp target
    seen(0) = seen(0) + omp_get_num_teams()
    !$omp end target
    call expect(seen(0) == 21, "a region without teams")
  end subroutine

  subroutine default_teams_use_all_threads
    integer :: worker(n), i
    !$omp target teams distribute
    do i = 1, n
      worker(i) = omp_get_team_num()
    end do
    call expect(maxval(worker) == omp_get_max_threads() - 1, "a team for each thread")
    !$omp target teams distribute parallel do
    do i = 1, n
      worker(i) = omp_get_thread_num()
    end do
    call expect(maxval(worker) == omp_get_max_threads() - 1, "all threads in one team")
  end subroutine

  subroutine reductions_span_teams
    integer :: total, largest, i, round
    do round = 1, 50
      total = 0
      largest = 0
      !$omp target teams distribute parallel do num_teams(2) reduction(+: total) reduction(max: largest)
      do i = 1, n
        total = total + i
        largest = max(largest, i)
      end do
      !$omp target teams distribute num_teams(9) reduction(+: total)
      do i = 1, n
        total = total + i
      end do
      call expect(total == n * (n + 1) .and. largest == n, "reductions")
    end do
  end subroutine

  subroutine threads_meet_at_barriers
    integer :: forward(n), backward(n), arrived(0:3), missed, i
    forward = 0
    arrived = 0
    missed = 0
    !$omp target map(missed)
    !$omp parallel num_threads(4) reduction(+: missed)
    arrived(omp_get_thread_num()) = 1
    !$omp barrier
    missed = 4 - (arrived(0) + arrived(1) + arrived(2) + arrived(3))
    !$omp do
    do i = 1, n
      forward(i) = i
    end do
    !$omp do
    do i = 1, n
      backward(i) = forward(n + 1 - i)
    end do
    !$omp end parallel
    !$omp end target
    call expect(missed == 0, "barrier")
    call expect(all(backward == [(i, i = n, 1, -1)]), "barrier after a loop")
  end subroutine

  subroutine queries_give_the_devices_answers
    integer :: device
    logical :: on_host
    !$omp target device(2) map(from: device, on_host)
    device = omp_get_device_num()
    on_host = omp_is_initial_device()
    !$omp end target
    call expect(device == 2 .and. .not. on_host, "device queries")
  end subroutine
end program
