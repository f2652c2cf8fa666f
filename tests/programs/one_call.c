/* Makes one call: one_call COLLECTIVE BYTES ROOT, with the bytes as IMB counts them, in whole floats. */

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (argc != 4) MPI_Abort(MPI_COMM_WORLD, 2);
  MPI_Comm world = MPI_COMM_WORLD;
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(world, &rank);
  MPI_Comm_size(world, &ranks);
  const int bytes = (int)strtol(argv[2], NULL, 10);
  const int root = (int)strtol(argv[3], NULL, 10);
  const int floats = bytes / 4;
  char* in = calloc(ranks, bytes + 1);
  char* out = calloc(ranks, bytes + 1);
  int* sizes = calloc(ranks, sizeof(int));
  int* starts = calloc(ranks, sizeof(int));
  int* shares = calloc(ranks, sizeof(int));
  for (int other = 0; other < ranks; ++other) {
    sizes[other] = bytes;
    starts[other] = other * bytes;
    shares[other] = floats;
  }

#define IS(name) (strcmp(argv[1], name) == 0)
  if (IS("barrier")) MPI_Barrier(world);
  if (IS("bcast")) MPI_Bcast(out, bytes, MPI_BYTE, root, world);
  if (IS("reduce")) MPI_Reduce(in, out, floats, MPI_FLOAT, MPI_SUM, root, world);
  if (IS("allreduce")) MPI_Allreduce(in, out, floats, MPI_FLOAT, MPI_SUM, world);
  if (IS("gather")) MPI_Gather(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, root, world);
  if (IS("gatherv")) MPI_Gatherv(in, bytes, MPI_BYTE, out, sizes, starts, MPI_BYTE, root, world);
  if (IS("scatter")) MPI_Scatter(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, root, world);
  if (IS("scatterv")) MPI_Scatterv(in, sizes, starts, MPI_BYTE, out, bytes, MPI_BYTE, root, world);
  if (IS("allgather")) MPI_Allgather(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, world);
  if (IS("allgatherv")) MPI_Allgatherv(in, bytes, MPI_BYTE, out, sizes, starts, MPI_BYTE, world);
  if (IS("alltoall")) MPI_Alltoall(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, world);
  if (IS("alltoallv")) MPI_Alltoallv(in, sizes, starts, MPI_BYTE, out, sizes, starts, MPI_BYTE, world);
  if (IS("reduce_scatter")) MPI_Reduce_scatter(in, out, shares, MPI_FLOAT, MPI_SUM, world);
  if (IS("reduce_scatter_block")) MPI_Reduce_scatter_block(in, out, floats, MPI_FLOAT, MPI_SUM, world);
  if (IS("scan")) MPI_Scan(in, out, floats, MPI_FLOAT, MPI_SUM, world);
  if (IS("exscan")) MPI_Exscan(in, out, floats, MPI_FLOAT, MPI_SUM, world);
  if (IS("sendrecv"))
    MPI_Sendrecv(in, bytes, MPI_BYTE, (rank + 1) % ranks, 0, out, bytes, MPI_BYTE, (rank + ranks - 1) % ranks, 0, world,
                 MPI_STATUS_IGNORE);

  free(in);
  free(out);
  free(sizes);
  free(starts);
  free(shares);
  return MPI_Finalize();
}
