// A region starts on a thread of its own, whatever parallel region the host's thread is in.
// RUN: %cc -O1 %s -o %t && env OMP_WAIT_POLICY=passive %run %t
#include "expect.h"

static void offload(int device) {
  int visits[10] = {0}, taskRan = 0, answeredFromWorkers = 1;
#pragma omp target device(device) map(taskRan)
  {
    EXPECT(omp_get_thread_num() == 0 && omp_get_num_threads() == 1);
    EXPECT(omp_get_level() == 0 && omp_get_active_level() == 0 && !omp_in_parallel());
    EXPECT(omp_get_ancestor_thread_num(0) == 0 && omp_get_ancestor_thread_num(1) == -1);
    EXPECT(omp_get_team_num() == 0 && omp_get_num_teams() == 1);
#pragma omp for
    for (int i = 0; i < 10; ++i) ++visits[i];
#pragma omp barrier
#pragma omp task shared(taskRan)
    taskRan = 1;
  }
  EXPECT(taskRan);

  const int devices = omp_get_num_devices();
#pragma omp target teams distribute parallel for device(device) num_teams(3) reduction(&& : answeredFromWorkers)
  for (int i = 0; i < 10; ++i) {
    ++visits[i];
    answeredFromWorkers = answeredFromWorkers && omp_get_device_num() == device && !omp_is_initial_device() &&
                          omp_get_num_devices() == devices && omp_get_initial_device() == devices;
  }
  EXPECT(answeredFromWorkers);
  for (int i = 0; i < 10; ++i) EXPECT(visits[i] == 2);
}

int main(void) {
  expectOwnMemory();
  // These same threads have just served the device's teams.
  offload(3);
#pragma omp parallel num_threads(4)
  if (omp_get_thread_num() != 0) offload(omp_get_thread_num());
}
