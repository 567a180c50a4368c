// LLVM 19's device runtime for AMD GPUs prints through a C library that Debian does not ship, and fails to link
// without it. With these, printf links and reports an error.
#pragma once

#ifdef __AMDGPU__
#pragma omp begin declare target
__attribute__((weak)) void *absentStdout __asm__("stdout");
int absentFprintf(void *stream, const char *format, void *arguments, unsigned long bytes) __asm__("rpc_fprintf");
__attribute__((weak)) int absentFprintf(void *stream, const char *format, void *arguments, unsigned long bytes) {
  return -1;
}
#pragma omp end declare target
#endif
