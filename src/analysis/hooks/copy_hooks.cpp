// Neither compiler's hooks see these calls, so the linker's --wrap brings them here.
#include "hooks/check_range.h"

using namespace ferry::shadow;

extern "C" {

void *__real_memcpy(void *, const void *, std::size_t);
void *__real_memmove(void *, const void *, std::size_t);
void *__real_memset(void *, int, std::size_t);

void *__wrap_memcpy(void *to, const void *from, std::size_t bytes) {
  checkRange(from, bytes, 0);
  checkRange(to, bytes, isStore);
  return __real_memcpy(to, from, bytes);
}
void *__wrap_memmove(void *to, const void *from, std::size_t bytes) {
  checkRange(from, bytes, 0);
  checkRange(to, bytes, isStore);
  return __real_memmove(to, from, bytes);
}
void *__wrap_memset(void *to, int value, std::size_t bytes) {
  checkRange(to, bytes, isStore);
  return __real_memset(to, value, bytes);
}
}
