/* Heat spreads along a plate, which the ranks divide into strips. Each step swaps the strips' edges and sums the
 * change.
 *
 *   smpicc -O2 -o heat heat.c
 *   collsim exec --ranks 64 -- ./heat 20
 */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { Rows = 16, Columns = 1024 };

/* The first and last rows are copies of the neighbours' edges. Each rank has its own global variables. */
static double now[Rows + 2][Columns];
static double next[Rows + 2][Columns];

static void swap_edges(int above, int below) {
  MPI_Sendrecv(now[1], Columns, MPI_DOUBLE, above, 0, now[Rows + 1], Columns, MPI_DOUBLE, below, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  MPI_Sendrecv(now[Rows], Columns, MPI_DOUBLE, below, 0, now[0], Columns, MPI_DOUBLE, above, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

/* Returns the sum of the squared changes. */
static double relax(void) {
  double change = 0;
  for (int row = 1; row <= Rows; ++row) {
    for (int column = 1; column < Columns - 1; ++column) {
      next[row][column] =
          (now[row - 1][column] + now[row + 1][column] + now[row][column - 1] + now[row][column + 1]) / 4;
      change += (next[row][column] - now[row][column]) * (next[row][column] - now[row][column]);
    }
  }
  memcpy(now[1], next[1], Rows * sizeof now[0]);
  return change;
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int steps = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 10;
  MPI_Bcast(&steps, 1, MPI_INT, 0, MPI_COMM_WORLD);
  for (int column = 0; rank == 0 && column < Columns; ++column) now[0][column] = 100;

  const double start = MPI_Wtime();
  double change = 0;
  for (int step = 0; step < steps; ++step) {
    swap_edges(rank > 0 ? rank - 1 : MPI_PROC_NULL, rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL);
    change = relax();
    MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  if (rank == 0) printf("%d steps in %.3f ms; the last change was %.1f\n", steps, 1e3 * (MPI_Wtime() - start), change);
  return MPI_Finalize();
}
