/* The work of speed.py as a plain MPI program, for stock smpirun: stock PATTERN BYTES. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { Segment = 8192, Largest = 4 << 20 };

static char* buffer;
static int bytes;

static void exchange(int size, int to, int from) {
  MPI_Sendrecv(buffer, size, MPI_BYTE, to, 0, buffer, size, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void binary_tree(int rank, int ranks) {
  for (int sent = 0; sent < bytes; sent += Segment) {
    MPI_Request requests[2];
    int children = 0;
    if (rank > 0) MPI_Recv(buffer, Segment, MPI_BYTE, (rank - 1) / 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int child = 2 * rank + 1; child <= 2 * rank + 2 && child < ranks; ++child)
      MPI_Isend(buffer, Segment, MPI_BYTE, child, 0, MPI_COMM_WORLD, &requests[children++]);
    MPI_Waitall(children, requests, MPI_STATUSES_IGNORE);
  }
}

static void linear(int rank, int ranks) {
  MPI_Request* requests = (MPI_Request*)malloc(2 * ranks * sizeof(MPI_Request));
  int posted = 0;
  for (int shift = 1; shift < ranks; ++shift)
    MPI_Irecv(buffer, bytes, MPI_BYTE, (rank + shift) % ranks, 0, MPI_COMM_WORLD, &requests[posted++]);
  for (int shift = 1; shift < ranks; ++shift)
    MPI_Isend(buffer, bytes, MPI_BYTE, (rank + ranks - shift) % ranks, 0, MPI_COMM_WORLD, &requests[posted++]);
  for (int nth = 0; nth < posted; ++nth) MPI_Wait(&requests[nth], MPI_STATUS_IGNORE);
  free((void*)requests);
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const char* pattern = argv[1];
  bytes = (int)strtol(argv[2], NULL, 10);
  if (buffer == NULL) buffer = SMPI_SHARED_MALLOC(Largest);
  const int right = (rank + 1) % ranks;
  const int left = (rank + ranks - 1) % ranks;

  if (strcmp(pattern, "ring") == 0) {
    for (int round = 1; round < ranks; ++round) exchange(bytes, right, left);
  } else if (strcmp(pattern, "ring-allreduce") == 0) {
    for (int round = 0; round < 2 * (ranks - 1); ++round) exchange(bytes / ranks, right, left);
  } else if (strcmp(pattern, "pairwise") == 0) {
    for (int shift = 1; shift < ranks; ++shift) exchange(bytes, (rank + shift) % ranks, (rank + ranks - shift) % ranks);
  } else if (strcmp(pattern, "recursive-doubling") == 0) {
    for (int bit = 1; bit < ranks; bit *= 2) exchange(bytes, rank ^ bit, rank ^ bit);
  } else if (strcmp(pattern, "binary-tree") == 0) {
    binary_tree(rank, ranks);
  } else if (strcmp(pattern, "linear") == 0) {
    linear(rank, ranks);
  } else {
    fprintf(stderr, "unknown pattern %s\n", pattern);
    return 2;
  }
  return MPI_Finalize();
}
