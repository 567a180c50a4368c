// Heat diffusion on a ring that is cut into one arc for each MPI rank. Each rank keeps its arc on a device of its own
// and passes the two end cells to its neighbours at every step.
//   mpiexec -n RANKS halo-mpi [CELLS_PER_RANK [STEPS]]
#include "arguments.h"

#include <math.h>
#include <mpi.h>
#include <omp.h>

static const double diffusion = 0.25;

// Cells 0 and `cells` + 1 are the neighbours'.
static void exchangeEnds(double *now, int cells, int rank, int ranks) {
  const int left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;
#pragma omp target update from(now[1 : 1])
#pragma omp target update from(now[cells : 1])
  MPI_Sendrecv(&now[1], 1, MPI_DOUBLE, left, 0, &now[cells + 1], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  MPI_Sendrecv(&now[cells], 1, MPI_DOUBLE, right, 1, &now[0], 1, MPI_DOUBLE, left, 1, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
#pragma omp target update to(now[0 : 1])
#pragma omp target update to(now[cells + 1 : 1])
}

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int cells = argument(argc, argv, 1, "CELLS_PER_RANK", 1000, 100000000);
  const int steps = argument(argc, argv, 2, "STEPS", 100, 100000000);
  if (omp_get_num_devices() > 0) omp_set_default_device(rank % omp_get_num_devices());

  // One wave round the ring keeps its shape as it fades, so that the answer is known.
  const double angle = 2 * M_PI / ((double)ranks * cells), start = angle * rank * cells;
  double *now = allocate(cells + 2, sizeof(double)), *next = allocate(cells + 2, sizeof(double));
  for (int i = 1; i <= cells; ++i) now[i] = sin(start + angle * i);

#pragma omp target enter data map(to : now[ : cells + 2]) map(alloc : next[ : cells + 2])
  for (int step = 0; step < steps; ++step) {
    exchangeEnds(now, cells, rank, ranks);
#pragma omp target teams distribute parallel for
    for (int i = 1; i <= cells; ++i) next[i] = now[i] + diffusion * (now[i - 1] - 2 * now[i] + now[i + 1]);
    double *const newest = next;
    next = now;
    now = newest;
  }
#pragma omp target update from(now[1 : cells])
#pragma omp target exit data map(release : now[ : cells + 2], next[ : cells + 2])

  const double fade = pow(1 - diffusion * (2 - 2 * cos(angle)), steps);
  int wrong = 0;
  for (int i = 1; i <= cells; ++i) wrong += !(fabs(now[i] - fade * sin(start + angle * i)) < 1e-10);
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0)
    printf("%d ranks of %d cells, %d steps, the wave faded to %.4f: %s\n", ranks, cells, steps, fade,
           wrong ? "WRONG" : "as predicted");
  free(now);
  free(next);
  MPI_Finalize();
  return wrong != 0;
}
