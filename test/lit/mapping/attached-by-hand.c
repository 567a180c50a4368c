// A list whose device pointers are aimed by kernels, and never copied back. `ferry check` must be silent on it.
// RUN: %cc %s -o %t && %run %t
#include "expect.h"

struct Node {
  int value;
  struct Node *next;
};

int main(void) {
  struct Node last = {2, NULL}, first = {1, &last}, *head = &first, *tail = &last;
  int sum = 0;
#pragma omp target enter data map(to : first, last)
#pragma omp target
  head->next = tail;
  EXPECT(first.next == &last);
#pragma omp target
  tail->next = head;
  last.next = &first;
#pragma omp target map(sum)
  sum = head->next->value * 10 + tail->next->value;
#pragma omp target exit data map(release : last)
#pragma omp target exit data map(release : first)
  EXPECT(sum == 21 && first.next == &last && last.next == &first);
}
