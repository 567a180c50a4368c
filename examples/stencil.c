// Heat diffusion on a periodic square that is cut into blocks. Each step packs the edges of every block on the
// device and passes them to its neighbours through the host, as a code with one block for each MPI rank would.
//   stencil [BLOCKS_PER_SIDE [CELLS_PER_SIDE [STEPS]]]
#include "arguments.h"

#include <math.h>
#include <string.h>

enum Edge { North, South, West, East, Edges };

typedef struct {
  double *now, *next; // with a ring of ghost cells
  double *outgoing, *incoming;
} Block;

static const double diffusion = 0.2;

// The index of the i-th cell along an edge: of a ghost cell at depth 0, of the block's own outermost cell at depth 1.
static int edgeCell(int side, int edge, int i, int depth) {
  const int across = edge == North || edge == West ? depth : side + 1 - depth;
  return edge == North || edge == South ? across * (side + 2) + i + 1 : (i + 1) * (side + 2) + across;
}

static void sendEdges(const Block *block, int side) {
  double *now = block->now, *outgoing = block->outgoing;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < Edges * side; ++i) outgoing[i] = now[edgeCell(side, i / side, i % side, 1)];
#pragma omp target update from(outgoing[ : Edges * side])
}

static void passEdges(Block *blocks, int perSide, int side) {
  static const int down[Edges] = {-1, 1, 0, 0}, right[Edges] = {0, 0, -1, 1};
  static const int opposite[Edges] = {South, North, East, West};
  for (int b = 0; b < perSide * perSide; ++b)
    for (int edge = 0; edge < Edges; ++edge) {
      const int row = (b / perSide + down[edge] + perSide) % perSide, column = (b + right[edge] + perSide) % perSide;
      memcpy(blocks[b].incoming + edge * side, blocks[row * perSide + column].outgoing + opposite[edge] * side,
             side * sizeof(double));
    }
}

static void advance(Block *block, int side) {
  double *now = block->now, *next = block->next, *incoming = block->incoming;
#pragma omp target update to(incoming[ : Edges * side])
#pragma omp target teams distribute parallel for
  for (int i = 0; i < Edges * side; ++i) now[edgeCell(side, i / side, i % side, 0)] = incoming[i];

  const int pitch = side + 2;
#pragma omp target teams distribute parallel for
  for (int row = 1; row <= side; ++row)
    for (int at = row * pitch + 1; at <= row * pitch + side; ++at)
      next[at] = now[at] + diffusion * (now[at - pitch] + now[at + pitch] + now[at - 1] + now[at + 1] - 4 * now[at]);
  block->now = next;
  block->next = now;
}

// The starting temperature: a wave that keeps its shape as it fades, so that the answer is known.
static double wave(int perSide, int side, int block, int cell) {
  const int row = block / perSide * side + cell / side, column = block % perSide * side + cell % side;
  return sin(2 * M_PI * (row + 2 * column) / (perSide * side) + 1);
}

static int interiorCell(int side, int cell) { return (cell / side + 1) * (side + 2) + cell % side + 1; }

int main(int argc, char **argv) {
  const int perSide = argument(argc, argv, 1, "BLOCKS_PER_SIDE", 4, 100);
  const int side = argument(argc, argv, 2, "CELLS_PER_SIDE", 32, 10000);
  const int steps = argument(argc, argv, 3, "STEPS", 100, 100000000);
  const int count = perSide * perSide, cells = (side + 2) * (side + 2), halo = Edges * side;

  Block *blocks = allocate(count, sizeof(Block));
  for (int b = 0; b < count; ++b) {
    double *now = allocate(cells, sizeof(double)), *next = allocate(cells, sizeof(double));
    double *outgoing = allocate(halo, sizeof(double)), *incoming = allocate(halo, sizeof(double));
    for (int cell = 0; cell < side * side; ++cell) now[interiorCell(side, cell)] = wave(perSide, side, b, cell);
#pragma omp target enter data map(to : now[ : cells], next[ : cells]) map(alloc : outgoing[ : halo], incoming[ : halo])
    blocks[b] = (Block){now, next, outgoing, incoming};
  }

  for (int step = 0; step < steps; ++step) {
    for (int b = 0; b < count; ++b) sendEdges(&blocks[b], side);
    passEdges(blocks, perSide, side);
    for (int b = 0; b < count; ++b) advance(&blocks[b], side);
  }

  const double angle = 2 * M_PI / (perSide * side);
  const double fade = pow(1 - diffusion * (4 - 2 * cos(angle) - 2 * cos(2 * angle)), steps);
  int wrong = 0;
  for (int b = 0; b < count; ++b) {
    double *now = blocks[b].now, *next = blocks[b].next, *outgoing = blocks[b].outgoing, *incoming = blocks[b].incoming;
#pragma omp target exit data map(from : now[ : cells])
#pragma omp target exit data map(release : next[ : cells], outgoing[ : halo], incoming[ : halo])
    for (int cell = 0; cell < side * side; ++cell)
      wrong += !(fabs(now[interiorCell(side, cell)] - fade * wave(perSide, side, b, cell)) < 1e-10);
    free(now);
    free(next);
    free(outgoing);
    free(incoming);
  }
  free(blocks);
  printf("%d blocks of %d x %d cells, %d steps, the wave faded to %.4f: %s\n", count, side, side, steps, fade,
         wrong ? "WRONG" : "as predicted");
  return wrong != 0;
}
