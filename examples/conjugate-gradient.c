// Solves Poisson's equation on a square grid by conjugate gradients. The matrix and the vectors stay on the device;
// only the dot products come back in each iteration.
//   conjugate-gradient [SIDE [SOLVES]]
#include "arguments.h"

#include <math.h>

// Compressed sparse rows.
typedef struct {
  int rows;
  int *start, *column;
  double *value;
} Matrix;

static Matrix laplacian(int side) {
  const int rows = side * side;
  Matrix a = {rows, allocate(rows + 1, sizeof(int)), allocate(5L * rows, sizeof(int)),
              allocate(5L * rows, sizeof(double))};
  int used = 0;
  for (int row = 0; row < rows; ++row) {
    const int neighbours[5] = {row - side, row % side ? row - 1 : -1, row, (row + 1) % side ? row + 1 : -1, row + side};
    for (int k = 0; k < 5; ++k) {
      if (neighbours[k] < 0 || neighbours[k] >= rows) continue;
      a.column[used] = neighbours[k];
      a.value[used++] = neighbours[k] == row ? 4 : -1;
    }
    a.start[row + 1] = used;
  }
  return a;
}

// y = A x
static void multiply(const Matrix *a, const double *x, double *y) {
  const int n = a->rows, *start = a->start, *column = a->column;
  const double *value = a->value;
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n])
  for (int row = 0; row < n; ++row) {
    double sum = 0;
    for (int k = start[row]; k < start[row + 1]; ++k) sum += value[k] * x[column[k]];
    y[row] = sum;
  }
}

static double dot(int n, const double *x, const double *y) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(to : x[ : n], y[ : n])
  for (int i = 0; i < n; ++i) sum += x[i] * y[i];
  return sum;
}

// y = alpha x + beta y
static void combine(int n, double alpha, const double *x, double beta, double *y) {
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(tofrom : y[ : n])
  for (int i = 0; i < n; ++i) y[i] = alpha * x[i] + beta * y[i];
}

// Solves A x = b, with A on the device. Returns the number of iterations.
static int solve(const Matrix *a, const double *b, double *x) {
  const int n = a->rows;
  double *residual = allocate(n, sizeof(double)), *direction = allocate(n, sizeof(double));
  double *product = allocate(n, sizeof(double));
  int iterations = 0;
#pragma omp target data map(from : x[ : n]) map(alloc : residual[ : n], direction[ : n], product[ : n])
  {
#pragma omp target teams distribute parallel for map(to : b[ : n])
    for (int i = 0; i < n; ++i) {
      x[i] = 0;
      residual[i] = direction[i] = b[i];
    }
    double norm = dot(n, residual, residual);
    for (const double enough = 1e-20 * norm; norm > enough && iterations < 2 * n; ++iterations) {
      multiply(a, direction, product);
      const double step = norm / dot(n, direction, product);
      combine(n, step, direction, 1, x);
      combine(n, -step, product, 1, residual);
      const double previous = norm;
      norm = dot(n, residual, residual);
      combine(n, 1, residual, norm / previous, direction);
    }
  }
  free(residual);
  free(direction);
  free(product);
  return iterations;
}

int main(int argc, char **argv) {
  const int side = argument(argc, argv, 1, "SIDE", 64, 10000), solves = argument(argc, argv, 2, "SOLVES", 1, 1000000);
  const Matrix a = laplacian(side);
  const int n = a.rows, nonzeros = a.start[n];
  int *start = a.start, *column = a.column;
  double *value = a.value;
  double *exact = allocate(n, sizeof(double)), *b = allocate(n, sizeof(double)), *x = allocate(n, sizeof(double));

  int iterations = 0, wrong = 0;
  double worst = 0;
#pragma omp target data map(to : start[ : n + 1], column[ : nonzeros], value[ : nonzeros])
  for (int round = 0; round < solves; ++round) {
    for (int i = 0; i < n; ++i) exact[i] = cos(0.1 * i + round);
    multiply(&a, exact, b);
    iterations += solve(&a, b, x);
    for (int i = 0; i < n; ++i) {
      wrong += !(fabs(x[i] - exact[i]) < 1e-5);
      worst = fmax(worst, fabs(x[i] - exact[i]));
    }
  }
  printf("%d unknowns, %d iterations, largest error %.1e: %s\n", n, iterations, worst, wrong ? "WRONG" : "converged");

  void *owned[] = {start, column, value, exact, b, x};
  for (size_t i = 0; i < sizeof owned / sizeof *owned; ++i) free(owned[i]);
  return wrong != 0;
}
