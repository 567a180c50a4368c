! Descriptors, pointers, optional arguments, derived types, module variables and the routines.
! RUN: rm -rf %t.modules && mkdir %t.modules
! RUN: %gfortran-linked -J%t.modules %source-dir/include/ferry/openacc.f90 %s -o %t && %run %t
! RUN: %gfortran-linked -O2 -J%t.modules %source-dir/include/ferry/openacc.f90 %s -o %t && %run %t
module cases
  use, intrinsic :: iso_c_binding
  use ferry_openacc
  implicit none

  type mesh
    integer :: cells = 0
    real, allocatable :: x(:), y(:, :)
    real, pointer :: weight => null()
  end type

  real :: factor = 2
  real, allocatable :: field(:), entered(:)
  !$acc declare copyin(factor) create(field, entered)

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine

  subroutine enter(a)
    real, allocatable :: a(:)
    !$acc enter data copyin(a)
  end subroutine

  subroutine add(a, amounts)
    real :: a(:)
    real, optional :: amounts(:)
    integer :: i
    !$acc update device(amounts) if_present
    !$acc parallel loop present(a) copyin(amounts) async(1)
    do i = 1, size(a)
      a(i) = a(i) + 1
      if (present(amounts)) a(i) = a(i) + amounts(i)
    end do
  end subroutine

  subroutine arrays_pass_through_procedures
    real, allocatable :: a(:)
    real :: amounts(3)
    allocate(a(-1:1), source=1.0)
    amounts = [10, 20, 30]
    call enter(a)
    call add(a)
    call add(a, amounts)
    amounts = 0
    !$acc serial present(a) wait(1)
    a(-1) = lbound(a, 1)
    !$acc end serial
    ! On purpose: stale-on-host
    call expect(all(a == 1), 'the host has its own array')
    call acc_copyout(a)
    call expect(all(a == [-1, 23, 33]) .and. .not. acc_is_present(a), 'a routine undoes a directive')
  end subroutine

  subroutine pointers_have_their_present_bounds
    real, target :: rows(4, 2)
    real, pointer :: row(:)
    rows = 0
    row => rows(:, 1)
    !$acc data copy(rows) copyin(row)
    row(5:) => rows(2:3, 2)
    !$acc serial present(row)
    row(6) = size(row)
    !$acc end serial
    ! On purpose: stale-on-host
    call expect(all(rows == 0), 'the pointer leads to the device')
    !$acc end data
    call expect(rows(3, 2) == 2 .and. sum(rows) == 2, 'the new bounds are used')
  end subroutine

  subroutine increment(value)
    integer, allocatable :: value
    !$acc serial copyin(value)
    value = value + 1
    !$acc end serial
  end subroutine

  subroutine scalar_allocatables_are_mapped
    integer, allocatable :: value
    value = 1
    call increment(value)
    ! On purpose: stale-on-host
    call expect(value == 1, 'two pointers lead to the device')
  end subroutine

  subroutine members_are_attached
    type(mesh) :: m
    !$acc enter data copyin(m)
    allocate(m%x(2:4), source=1.0)
    allocate(m%y(2, 2), source=2.0)
    allocate(m%weight, source=3.0)
    !$acc enter data copyin(m%x, m%y, m%weight)
    !$acc serial present(m)
    m%x(4) = m%y(2, 2) * m%weight
    m%cells = size(m%x)
    !$acc end serial
    !$acc update self(m)
    ! On purpose: stale-on-host
    call expect(m%cells == 3 .and. m%x(4) == 1, 'an update leaves the descriptors alone')
    !$acc exit data copyout(m%x)
    !$acc exit data delete(m%y) finalize
    !$acc exit data delete(m%weight)
    call expect(m%x(4) == 6 .and. acc_is_present(m%cells, 4), 'members leave one by one')
    !$acc exit data delete(m)

    !$acc serial copy(m%x(3:4), m%cells)
    m%x(3) = m%cells
    !$acc end serial
    call expect(m%x(3) == 3 .and. .not. acc_is_present(m%cells, 4), 'a member needs no parent')

    !$acc data copy(m)
    !$acc data copy(m%x(3:4))
    !$acc enter data attach(m%x)
    !$acc serial present(m)
    m%x(4) = 8
    !$acc end serial
    ! On purpose: stale-on-host
    call expect(m%x(4) == 6, 'attach finds a section')
    !$acc end data
    !$acc end data
  end subroutine

  subroutine scale_globals(i)
    !$acc routine seq
    integer, value :: i
    ! On purpose: stale-on-device
    field(i) = factor * field(i)
    if (allocated(entered)) entered(i) = field(i)
  end subroutine

  subroutine module_arrays_are_on_the_device
    integer :: round, i
    do round = 2, 3
      allocate(field(round), source=real(round))
      !$acc update device(field)
      field = 0
      !$acc parallel loop
      do i = 1, round
        call scale_globals(i)
      end do
      ! On purpose: stale-on-host
      call expect(all(field == 0), 'a routine uses the device copy')
      !$acc update self(field)
      call expect(all(field == 2 * round), 'declare create follows allocate')
      deallocate(field)
    end do

    allocate(field(2), entered(2), source=1.0)
    !$acc enter data create(entered)
    !$acc serial
    call scale_globals(2)
    !$acc end serial
    !$acc update self(field)
    ! On purpose: stale-on-host
    call expect(field(2) == 2 .and. entered(2) == 1, 'arrays that no clause names')
    !$acc exit data copyout(entered)
    call expect(entered(2) == 2, 'enter data may stand for the allocation')
    deallocate(field, entered)
  end subroutine

  subroutine fill(device, count)
    integer :: count, device(count)
    !$acc data deviceptr(device)
    !$acc kernels default(present)
    device = 7
    !$acc end kernels
    !$acc end data
  end subroutine

  subroutine routines_take_arrays_and_lengths
    integer :: a(2), b(3, 2), checked
    type(c_ptr) :: memory
    character(8) :: name
    a = 0
    b = 1
    call acc_create(a, 8)
    call acc_copyin_async(b, 2)
    !$acc host_data use_device(a)
    call fill(a, 2)
    !$acc end host_data
    call acc_update_self_async(a, 4_8, 1)
    call get_environment_variable('FERRY_CHECK_RECORDS', length=checked) ! then all work runs at once
    if (checked == 0) call expect(.not. acc_async_test(1), 'a test does not wait')
    call expect(acc_wait_any(2, [acc_async_sync, 1]) == 2, 'positions count from one')
    ! On purpose: stale-on-host
    call expect(all(a == [7, 0]) .and. acc_is_present(b(:, 2)), 'lengths are bytes')
    call acc_delete_finalize(a)

    memory = acc_malloc(8_c_size_t)
    call acc_memcpy_to_device(memory, a, 8_c_size_t)
    call acc_memcpy_device_async(acc_deviceptr(b), memory, 8_c_size_t, 2)
    call acc_copyout_finalize_async(b, 2)
    call acc_wait_all
    call expect(all(b(:, 1) == [7, 0, 1]) .and. acc_async_test_all_device(0), 'device memory')
    call acc_free(memory)
    call acc_get_property_string(0, acc_get_device_type(), acc_property_name, name)
    call expect(name == 'CPU', 'the name is padded')
  end subroutine
end module

program main
  use cases
  implicit none
  integer(c_size_t) :: available
  available = acc_get_property(0, acc_device_not_host, acc_property_free_memory)
  call arrays_pass_through_procedures
  call pointers_have_their_present_bounds
  call scalar_allocatables_are_mapped
  call members_are_attached
  call module_arrays_are_on_the_device
  call routines_take_arrays_and_lengths
  call expect(acc_get_property(0, acc_device_not_host, acc_property_free_memory) == available, 'nothing is left')
end program
