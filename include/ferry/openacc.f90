! The routines of OpenACC 3.3, for use in place of gfortran's module openacc. Compile this file with the program, and
! link with Ferry.
module ferry_openacc
  use, intrinsic :: iso_c_binding, only: c_int, c_int32_t, c_int64_t, c_ptr, c_size_t
  ! What every release from 12 on has. Later ones also have some of the routines below.
  use openacc, only: openacc_version, acc_device_kind, acc_device_none, acc_device_default, acc_device_host, &
    acc_device_not_host, acc_device_nvidia, acc_device_radeon, acc_device_property_kind, acc_device_property, &
    acc_property_memory, acc_property_free_memory, acc_property_name, acc_property_vendor, acc_property_driver, &
    acc_handle_kind, acc_async_noval, acc_async_sync, acc_get_num_devices, acc_set_device_type, acc_get_device_type, &
    acc_set_device_num, acc_get_device_num, acc_get_property, acc_get_property_string, acc_async_test, &
    acc_async_test_all, acc_wait, acc_async_wait, acc_wait_async, acc_wait_all, acc_async_wait_all, &
    acc_wait_all_async, acc_init, acc_shutdown, acc_on_device, acc_copyin, acc_present_or_copyin, acc_pcopyin, &
    acc_create, acc_present_or_create, acc_pcreate, acc_copyout, acc_delete, acc_update_device, acc_update_self, &
    acc_is_present, acc_copyin_async, acc_create_async, acc_copyout_async, acc_delete_async, &
    acc_update_device_async, acc_update_self_async, acc_copyout_finalize, acc_delete_finalize
  implicit none
  private :: c_int, c_int32_t, c_int64_t, c_ptr, c_size_t

  integer(acc_handle_kind), parameter :: acc_async_default = -3
  integer(acc_device_property_kind), parameter :: acc_property_shared_memory_support = 3

  interface
    subroutine acc_init_device(device, device_type) bind(C)
      import
      integer(c_int), value :: device, device_type
    end subroutine
    subroutine acc_shutdown_device(device, device_type) bind(C)
      import
      integer(c_int), value :: device, device_type
    end subroutine
    integer(c_int) function acc_get_default_async() bind(C)
      import
    end function
    subroutine acc_set_default_async(async) bind(C)
      import
      integer(c_int), value :: async
    end subroutine
    subroutine acc_wait_device(queue, device) bind(C)
      import
      integer(c_int), value :: queue, device
    end subroutine
    subroutine acc_wait_device_async(queue, async, device) bind(C)
      import
      integer(c_int), value :: queue, async, device
    end subroutine
    subroutine acc_wait_all_device(device) bind(C)
      import
      integer(c_int), value :: device
    end subroutine
    subroutine acc_wait_all_device_async(async, device) bind(C)
      import
      integer(c_int), value :: async, device
    end subroutine
    type(c_ptr) function acc_malloc(bytes) bind(C)
      import
      integer(c_size_t), value :: bytes
    end function
    subroutine acc_free(memory) bind(C)
      import
      type(c_ptr), value :: memory
    end subroutine
    subroutine acc_map_data(host, memory, bytes) bind(C)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: host
      type(*), dimension(*) :: host
      type(c_ptr), value :: memory
      integer(c_size_t), value :: bytes
    end subroutine
    subroutine acc_unmap_data(host) bind(C)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: host
      type(*), dimension(*) :: host
    end subroutine
    type(c_ptr) function acc_deviceptr(host) bind(C)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: host
      type(*), dimension(*) :: host
    end function
    type(c_ptr) function acc_hostptr(memory) bind(C)
      import
      type(c_ptr), value :: memory
    end function
    subroutine acc_memcpy_to_device(to, from, bytes) bind(C)
      import
      type(c_ptr), value :: to
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: from
      type(*), dimension(*) :: from
      integer(c_size_t), value :: bytes
    end subroutine
    subroutine acc_memcpy_to_device_async(to, from, bytes, async) bind(C)
      import
      type(c_ptr), value :: to
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: from
      type(*), dimension(*) :: from
      integer(c_size_t), value :: bytes
      integer(c_int), value :: async
    end subroutine
    subroutine acc_memcpy_from_device(to, from, bytes) bind(C)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: to
      type(*), dimension(*) :: to
      type(c_ptr), value :: from
      integer(c_size_t), value :: bytes
    end subroutine
    subroutine acc_memcpy_from_device_async(to, from, bytes, async) bind(C)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: to
      type(*), dimension(*) :: to
      type(c_ptr), value :: from
      integer(c_size_t), value :: bytes
      integer(c_int), value :: async
    end subroutine
    subroutine acc_memcpy_device(to, from, bytes) bind(C)
      import
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
    end subroutine
    subroutine acc_memcpy_device_async(to, from, bytes, async) bind(C)
      import
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
      integer(c_int), value :: async
    end subroutine
    subroutine acc_memcpy_d2d(to, from, bytes, to_device, from_device) bind(C)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: to, from
      type(*), dimension(*) :: to, from
      integer(c_size_t), value :: bytes
      integer(c_int), value :: to_device, from_device
    end subroutine
    subroutine acc_memcpy_d2d_async(to, from, bytes, to_device, from_device, async) bind(C)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: to, from
      type(*), dimension(*) :: to, from
      integer(c_size_t), value :: bytes
      integer(c_int), value :: to_device, from_device, async
    end subroutine
  end interface

  interface acc_copyout_finalize_async
    subroutine acc_copyout_finalize_async_32_h(data, bytes, async)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: data
      type(*), dimension(*) :: data
      integer(c_int32_t) :: bytes
      integer :: async
    end subroutine
    subroutine acc_copyout_finalize_async_64_h(data, bytes, async)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: data
      type(*), dimension(*) :: data
      integer(c_int64_t) :: bytes
      integer :: async
    end subroutine
    subroutine acc_copyout_finalize_async_array_h(data, async)
      type(*), dimension(..), contiguous :: data
      integer :: async
    end subroutine
  end interface

  interface acc_delete_finalize_async
    subroutine acc_delete_finalize_async_32_h(data, bytes, async)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: data
      type(*), dimension(*) :: data
      integer(c_int32_t) :: bytes
      integer :: async
    end subroutine
    subroutine acc_delete_finalize_async_64_h(data, bytes, async)
      import
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: data
      type(*), dimension(*) :: data
      integer(c_int64_t) :: bytes
      integer :: async
    end subroutine
    subroutine acc_delete_finalize_async_array_h(data, async)
      type(*), dimension(..), contiguous :: data
      integer :: async
    end subroutine
  end interface

! These have other results in Fortran than in C.
contains

  logical function acc_async_test_device(queue, device)
    integer, intent(in) :: queue, device
    interface
      integer(c_int) function test_queue(queue, device) bind(C, name='acc_async_test_device')
        import
        integer(c_int), value :: queue, device
      end function
    end interface
    acc_async_test_device = test_queue(queue, device) /= 0
  end function

  logical function acc_async_test_all_device(device)
    integer, intent(in) :: device
    interface
      integer(c_int) function test_all(device) bind(C, name='acc_async_test_all_device')
        import
        integer(c_int), value :: device
      end function
    end interface
    acc_async_test_all_device = test_all(device) /= 0
  end function

  integer function acc_wait_any_device(count, queues, device) result(position)
    integer, intent(in) :: count, queues(count), device
    interface
      integer(c_int) function wait_any(count, queues, device) bind(C, name='acc_wait_any_device')
        import
        integer(c_int), value :: count, device
        integer(c_int) :: queues(*)
      end function
    end interface
    position = wait_any(count, queues, device)
    if (position >= 0) position = position + 1
  end function

  integer function acc_wait_any(count, queues)
    integer, intent(in) :: count, queues(count)
    acc_wait_any = acc_wait_any_device(count, queues, acc_get_device_num(acc_get_device_type()))
  end function
end module
