/* MPI's rules for matching, probing and completing messages, between ranks 0 and 1. The argument names the check. */

#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define EXPECT(condition) expect((condition), #condition, __LINE__)

enum { BURST = 3, LONGEST = 20000, MODES = 4 };

static int rank;
static int mistakes;
static int sent[BURST][LONGEST];
static int received[BURST][LONGEST];

static void expect(int holds, const char* text, int line) {
  if (!holds && ++mistakes <= 5) printf("rank %d, line %d: %s\n", rank, line, text);
}

static int count_in(const MPI_Status* status) {
  int count = -1;
  MPI_Get_count(status, MPI_INT, &count);
  return count;
}

static void post_send(int mode, int nth, int count, int tag, MPI_Request* request) {
  if (mode == 0) MPI_Isend(sent[nth], count, MPI_INT, 1, tag, MPI_COMM_WORLD, request);
  if (mode == 1) MPI_Issend(sent[nth], count, MPI_INT, 1, tag, MPI_COMM_WORLD, request);
  if (mode == 2) MPI_Ibsend(sent[nth], count, MPI_INT, 1, tag, MPI_COMM_WORLD, request);
  if (mode != 3) return;
  MPI_Send_init(sent[nth], count, MPI_INT, 1, tag, MPI_COMM_WORLD, request);
  MPI_Start(request);
}

/* Messages that fit the same receives must be received in the order sent. `style` has a bit for each way to vary that.
 */
static void burst(const int* counts, int first_mode, int style) {
  const int any_tag = style & 1;
  const int receives_first = style & 4;
  MPI_Request requests[BURST];
  MPI_Status statuses[BURST];
  if (rank == (receives_first ? 0 : 1)) MPI_Barrier(MPI_COMM_WORLD);
  for (int nth = 0; nth < BURST && rank == 0; ++nth) {
    sent[nth][0] = sent[nth][counts[nth] - 1] = nth + 1;
    post_send(nth == 0 ? first_mode : 0, nth, counts[nth], any_tag ? nth : 0, &requests[nth]);
  }
  for (int nth = 0; nth < BURST && rank == 1; ++nth) {
    const int source = (style & 2) && nth != 1 ? MPI_ANY_SOURCE : 0;
    received[nth][0] = received[nth][counts[nth] - 1] = 0;
    MPI_Irecv(received[nth], (style & 8) ? LONGEST : counts[nth], MPI_INT, source, any_tag ? MPI_ANY_TAG : 0,
              MPI_COMM_WORLD, &requests[nth]);
  }
  if (rank == (receives_first ? 1 : 0)) MPI_Barrier(MPI_COMM_WORLD);
  MPI_Waitall(BURST, requests, statuses);
  if (requests[0] != MPI_REQUEST_NULL) MPI_Request_free(&requests[0]);
  for (int nth = 0; nth < BURST && rank == 1; ++nth) {
    EXPECT(received[nth][0] == nth + 1 && received[nth][counts[nth] - 1] == nth + 1);
    EXPECT(count_in(&statuses[nth]) == counts[nth] && statuses[nth].MPI_TAG == (any_tag ? nth : 0));
  }
}

static void check_order(void) {
  /* Eager everywhere, eager only between nodes, and nowhere. */
  static const int lengths[] = {1, 2048, LONGEST};
  static char buffer[2 * sizeof sent];
  MPI_Buffer_attach(buffer, sizeof buffer);
  for (int sizes = 0; sizes < 27; ++sizes) {
    const int counts[BURST] = {lengths[sizes % 3], lengths[sizes / 3 % 3], lengths[sizes / 9]};
    for (int variant = 0; variant < MODES * 16; ++variant) burst(counts, variant % MODES, variant / MODES);
  }
}

/* Each kind of probe must find the long message, which was sent first. */
static void probe_with(int kind) {
  MPI_Status status;
  MPI_Message message = MPI_MESSAGE_NULL;
  if (kind == 0) MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
  for (int found = 0; kind == 1 && !found;) MPI_Iprobe(0, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &status);
  if (kind == 2) MPI_Mprobe(0, MPI_ANY_TAG, MPI_COMM_WORLD, &message, &status);
  for (int found = 0; kind == 3 && !found;) MPI_Improbe(0, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &message, &status);
  EXPECT(status.MPI_SOURCE == 0 && status.MPI_TAG == 5 && count_in(&status) == LONGEST);
  if (kind < 2) MPI_Recv(received[0], LONGEST, MPI_INT, 0, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Recv(received[1], LONGEST, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
  EXPECT(status.MPI_TAG == 6);
  if (kind >= 2) MPI_Mrecv(received[0], LONGEST, MPI_INT, &message, MPI_STATUS_IGNORE);
  EXPECT(received[0][LONGEST - 1] == kind + 1);
}

static void check_probes(void) {
  for (int variant = 0; variant < 8; ++variant) {
    if (rank == variant / 4) usleep(1000);
    if (rank == 1) probe_with(variant % 4);
    if (rank == 0) {
      MPI_Request request = MPI_REQUEST_NULL;
      sent[0][LONGEST - 1] = variant % 4 + 1;
      MPI_Isend(sent[0], LONGEST, MPI_INT, 1, 5, MPI_COMM_WORLD, &request);
      MPI_Send(sent[1], 1, MPI_INT, 1, 6, MPI_COMM_WORLD);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
  }
}

static void check_requests(void) {
  const int other = 1 - rank;
  MPI_Request requests[2];
  MPI_Status status;
  int flag = 0;

  /* A cancelled receive takes nothing. */
  MPI_Irecv(received[0], 1, MPI_INT, other, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Request_get_status(requests[0], &flag, &status);
  EXPECT(!flag);
  MPI_Cancel(&requests[0]);
  MPI_Wait(&requests[0], &status);
  MPI_Test_cancelled(&status, &flag);
  EXPECT(flag);
  MPI_Barrier(MPI_COMM_WORLD);

  /* A send goes on when its request is freed, and a receive when its datatype is. This one ends inside an element. */
  MPI_Datatype every_other = MPI_DATATYPE_NULL;
  MPI_Type_vector(3, 1, 2, MPI_INT, &every_other);
  MPI_Type_commit(&every_other);
  MPI_Irecv(received[0], 2, every_other, other, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Type_free(&every_other);
  MPI_Barrier(MPI_COMM_WORLD);
  static const int four[] = {1, 2, 3, 4};
  static const int spread[] = {1, 0, 2, 0, 3, 4, 0, 0, 0, 0};
  MPI_Issend(four, 4, MPI_INT, other, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Request_free(&requests[1]);
  for (flag = 0; !flag;) MPI_Testall(2, requests, &flag, MPI_STATUSES_IGNORE);
  EXPECT(memcmp(received[0], spread, sizeof spread) == 0);

  sent[0][LONGEST - 1] = 10 + rank;
  MPI_Sendrecv_replace(sent[0], LONGEST, MPI_INT, other, 0, other, 0, MPI_COMM_WORLD, &status);
  EXPECT(sent[0][LONGEST - 1] == 10 + other && status.MPI_SOURCE == other);

  /* A profiling layer's calls meet the program's. */
  if (rank == 0) PMPI_Send(four, 4, MPI_INT, 1, 0, MPI_COMM_WORLD);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  if (rank == 1) EXPECT(MPI_Recv(received[1], 3, MPI_INT, 0, 0, MPI_COMM_WORLD, &status) == MPI_ERR_TRUNCATE);
  EXPECT(received[1][2] == 3 * rank && received[1][3] == 0);
}

/* A type outlives its handle inside another. */
static void check_decoding(void) {
  MPI_Datatype inner = MPI_DATATYPE_NULL;
  MPI_Datatype outer = MPI_DATATYPE_NULL;
  const int places[] = {7, 2};
  MPI_Type_vector(3, 1, 2, MPI_INT, &inner);
  MPI_Type_create_indexed_block(2, 4, places, inner, &outer);
  MPI_Type_free(&inner);
  int lengths[3];
  int combiner = 0;
  int integers[4];
  MPI_Aint address = 0;
  MPI_Type_get_envelope(outer, &lengths[0], &lengths[1], &lengths[2], &combiner);
  EXPECT(combiner == MPI_COMBINER_INDEXED_BLOCK && lengths[0] == 4 && lengths[1] == 0 && lengths[2] == 1);
  MPI_Type_get_contents(outer, 4, 0, 1, integers, &address, &inner);
  EXPECT(integers[0] == 2 && integers[1] == 4 && integers[2] == 7 && integers[3] == 2);
  MPI_Type_free(&outer);
  MPI_Type_get_contents(inner, 3, 0, 1, integers, &address, &outer);
  EXPECT(integers[0] == 3 && integers[1] == 1 && integers[2] == 2 && outer == MPI_INT);
  MPI_Type_free(&inner);
}

static void go_wrong(const char* what) {
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Comm between = MPI_COMM_NULL;
  if (strcmp(what, "lone-probe") == 0) {
    MPI_Send(sent, 1, MPI_INT, 1 - rank, 1, MPI_COMM_WORLD);
    MPI_Probe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  if (strcmp(what, "lone-mprobe") == 0) MPI_Mprobe(1 - rank, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
  if (strcmp(what, "truncate") == 0)
    MPI_Sendrecv(sent, 2, MPI_INT, 1 - rank, 0, received, 2 - rank, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  if (strcmp(what, "both-send") == 0) {
    MPI_Send(sent, 2048, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
    MPI_Recv(received, 2048, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  if (strcmp(what, "intercomm") == 0) MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, 0, &between);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (strcmp(argv[1], "order") == 0) check_order();
  if (strcmp(argv[1], "probes") == 0) check_probes();
  if (strcmp(argv[1], "requests") == 0) check_requests();
  if (strcmp(argv[1], "decoding") == 0) check_decoding();
  go_wrong(argv[1]);
  int all = 0;
  MPI_Reduce(&mistakes, &all, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("%d mistakes\n", all);
  return MPI_Finalize();
}
