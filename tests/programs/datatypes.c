/* Sends random nested datatypes from rank 0 to rank 1, and holds what arrives against their type maps, which it works
 * out from the MPI standard's definitions. It runs on any MPI. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MostInts = 1 << 12, Room = 1 << 18, Kinds = 8 };

/* In ints. */
typedef struct {
  MPI_Datatype type;
  int lower, upper, count;
  int places[MostInts];
} Map;

static unsigned state = 1;
static int mistakes;
static int buffer[Room];
static int expected[Room];

static int draw(int least, int most) {
  state = state * 1664525U + 1013904223U;
  return least + (int)(state >> 16) % (most - least + 1);
}

static void add(Map* map, const Map* old, int start, int length) {
  for (int nth = 0; nth < length; ++nth) {
    const int at = start + nth * (old->upper - old->lower);
    if (map->count == 0 || at + old->lower < map->lower) map->lower = at + old->lower;
    if (map->count == 0 || at + old->upper > map->upper) map->upper = at + old->upper;
    for (int place = 0; place < old->count; ++place) map->places[map->count++] = at + old->places[place];
  }
}

static void derive(Map* map, const Map* old) {
  const int extent = old->upper - old->lower;
  const int kind = draw(0, Kinds - 1);
  const int lengths[2] = {draw(1, 2), draw(1, 2)};
  const int far = draw(4, 5);
  const int is_reversed = draw(0, 1);
  const int near = draw(0, 2);
  const int places[2] = {is_reversed ? far : near, is_reversed ? near : far};
  const MPI_Aint offsets[2] = {4L * extent * places[0], 4L * extent * places[1]};
  const MPI_Datatype types[2] = {old->type, old->type};
  const int sizes[2] = {4, 3};
  const int starts[2] = {near, is_reversed};
  const int stride = is_reversed ? -far : far;
  map->count = 0;
  if (kind == 0) {
    MPI_Type_contiguous(lengths[0], old->type, &map->type);
    add(map, old, 0, lengths[0]);
  } else if (kind == 1) {
    MPI_Type_vector(2, lengths[0], stride, old->type, &map->type);
    for (int nth = 0; nth < 2; ++nth) add(map, old, nth * stride * extent, lengths[0]);
  } else if (kind == 2) {
    MPI_Type_create_subarray(2, sizes, lengths, starts, MPI_ORDER_C, old->type, &map->type);
    for (int row = 0; row < lengths[0]; ++row) add(map, old, ((starts[0] + row) * 3 + starts[1]) * extent, lengths[1]);
    map->lower = 0;
    map->upper = 12 * extent;
  } else if (kind == 3) {
    add(map, old, 0, 1);
    map->lower -= near;
    map->upper += far;
    MPI_Type_create_resized(old->type, 4L * map->lower, 4L * (map->upper - map->lower), &map->type);
  } else {
    if (kind == 4) MPI_Type_indexed(2, lengths, places, old->type, &map->type);
    if (kind == 5) MPI_Type_create_hindexed(2, lengths, offsets, old->type, &map->type);
    if (kind == 6) MPI_Type_create_struct(2, lengths, offsets, types, &map->type);
    if (kind == 7) MPI_Type_create_indexed_block(2, lengths[0], places, old->type, &map->type);
    for (int nth = 0; nth < 2; ++nth) add(map, old, places[nth] * extent, lengths[kind == 7 ? 0 : nth]);
  }
}

/* Sent as the type and received as ints, or broadcast the other way round. */
static void check(const Map* map, int count, int rank) {
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_extent(map->type, &lower, &extent);
  mistakes += lower != 4L * map->lower || extent != 4L * (map->upper - map->lower);
  const int ints = count * map->count;
  int* const middle = buffer + Room / 2;
  for (int nth = 0; nth < ints; ++nth) {
    expected[nth] = map->places[nth % map->count] + nth / map->count * (map->upper - map->lower);
    middle[expected[nth]] = rank == 0 ? expected[nth] : Room;
  }
  if (rank == 0) {
    MPI_Send(middle, count, map->type, 1, 0, MPI_COMM_WORLD);
    MPI_Bcast(expected, ints, MPI_INT, 0, MPI_COMM_WORLD);
    return;
  }
  MPI_Recv(buffer, ints, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  mistakes += memcmp(buffer, expected, ints * sizeof(int)) != 0;
  MPI_Bcast(middle, count, map->type, 0, MPI_COMM_WORLD);
  for (int nth = 0; nth < ints; ++nth) mistakes += middle[expected[nth]] != expected[nth];
}

/* An array of padded structs, and one struct at absolute addresses. */
static void check_structs(int rank) {
  struct {
    double real;
    char letter;
  } pairs[3] = {{rank, (char)rank}, {rank, (char)rank}, {rank, (char)rank}};
  const int lengths[2] = {1, 1};
  const MPI_Datatype types[2] = {MPI_DOUBLE, MPI_CHAR};
  MPI_Aint offsets[2] = {0, sizeof(double)};
  MPI_Datatype type;
  MPI_Type_create_struct(2, lengths, offsets, types, &type);
  MPI_Type_commit(&type);
  MPI_Bcast(pairs, 2, type, 0, MPI_COMM_WORLD);
  MPI_Get_address(&pairs[2].real, &offsets[0]);
  MPI_Get_address(&pairs[2].letter, &offsets[1]);
  MPI_Type_create_struct(2, lengths, offsets, types, &type);
  MPI_Type_commit(&type);
  MPI_Bcast(MPI_BOTTOM, 1, type, 0, MPI_COMM_WORLD); /* NOLINT(performance-no-int-to-ptr) */
  for (int nth = 0; nth < 3; ++nth) mistakes += pairs[nth].real != 0 || pairs[nth].letter != 0;
}

int main(int argc, char** argv) {
  static Map maps[4];
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  maps[0].type = MPI_INT;
  maps[0].upper = maps[0].count = 1;
  for (int round = 0; round < (int)strtol(argv[1], NULL, 10); ++round) {
    for (int depth = 1; depth < 4; ++depth) {
      derive(&maps[depth], &maps[depth - 1]);
      MPI_Type_commit(&maps[depth].type);
      check(&maps[depth], draw(1, 3), rank);
    }
    for (int depth = 1; depth < 4; ++depth) MPI_Type_free(&maps[depth].type);
  }
  check_structs(rank);
  if (rank == 1) printf("%d mistakes\n", mistakes);
  return MPI_Finalize();
}
