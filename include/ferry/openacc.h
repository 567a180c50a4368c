/* GCC's <openacc.h>, and the parts of OpenACC 3.3 that it lacks. A program that uses those must link with Ferry. */
#ifndef FERRY_OPENACC_H
#define FERRY_OPENACC_H

#include <openacc.h>

#define acc_async_default (-3)
#define acc_property_shared_memory_support ((acc_device_property_t)3)

#ifdef __cplusplus
#define FERRY_NOTHROW noexcept
extern "C" {
#else
#define FERRY_NOTHROW
#endif

void acc_init_device(int device, acc_device_t type) FERRY_NOTHROW;
void acc_shutdown_device(int device, acc_device_t type) FERRY_NOTHROW;

int acc_get_default_async(void) FERRY_NOTHROW;
void acc_set_default_async(int async) FERRY_NOTHROW;
int acc_async_test_device(int queue, int device) FERRY_NOTHROW;
int acc_async_test_all_device(int device) FERRY_NOTHROW;
void acc_wait_device(int queue, int device) FERRY_NOTHROW;
void acc_wait_device_async(int queue, int async, int device) FERRY_NOTHROW;
void acc_wait_all_device(int device) FERRY_NOTHROW;
void acc_wait_all_device_async(int async, int device) FERRY_NOTHROW;
int acc_wait_any(int count, int *queues) FERRY_NOTHROW;
int acc_wait_any_device(int count, int *queues, int device) FERRY_NOTHROW;

void acc_memcpy_device(void *to, void *from, size_t bytes) FERRY_NOTHROW;
void acc_memcpy_device_async(void *to, void *from, size_t bytes, int async) FERRY_NOTHROW;
void acc_memcpy_d2d(void *to, void *from, size_t bytes, int toDevice, int fromDevice) FERRY_NOTHROW;
void acc_memcpy_d2d_async(void *to, void *from, size_t bytes, int toDevice, int fromDevice, int async) FERRY_NOTHROW;

#ifdef __cplusplus
}
#endif

#undef FERRY_NOTHROW
#endif
