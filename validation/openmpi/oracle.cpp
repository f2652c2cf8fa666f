// Calls Open MPI's own collectives, and reports what its monitoring component saw each rank send. It shares no code
// with collsim. compare.py starts it.
//
// Each line of the file in argv[1] is a case: collective, algorithm number, segment, fan-out, root, then one size in
// bytes, one for each rank, or one for each pair of ranks. Each line of output is: case, source, destination, messages,
// bytes.

#include <mpi.h>

#include <cstddef>
#include <fstream>
#include <iostream>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

namespace {

constexpr int float_size = 4;

struct Case {
  std::string collective;
  int algorithm = 0;
  int segment = 0;
  int fanout = 0;
  int root = 0;
  std::vector<int> sizes;
};

void require(bool condition, const std::string& what) {
  if (condition) return;
  std::cerr << "oracle: " << what << '\n';
  MPI_Abort(MPI_COMM_WORLD, 1);
}

void set_variable(const std::string& name, int value) {
  int index = 0;
  int count = 0;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  require(MPI_T_cvar_get_index(name.c_str(), &index) == MPI_SUCCESS &&
              MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) == MPI_SUCCESS &&
              MPI_T_cvar_write(handle, &value) == MPI_SUCCESS,
          "cannot set " + name);
  MPI_T_cvar_handle_free(&handle);
}

/// A communicator takes the forced algorithm that is set when it is made. None is made without need, since Open MPI 5's
/// monitoring crashes on freeing one that HAN has used.
MPI_Comm communicator_for(const Case& test) {
  if (test.algorithm == 0) return MPI_COMM_WORLD;
  const std::string name = "coll_tuned_" + test.collective + "_algorithm";
  set_variable(name, test.algorithm);
  if (test.segment > 0) set_variable(name + "_segmentsize", test.segment);
  if (test.fanout > 0) set_variable(name + "_chain_fanout", test.fanout);
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  set_variable(name, 0);
  if (test.segment > 0) set_variable(name + "_segmentsize", 0);
  return comm;
}

std::vector<int> offsets_of(const std::vector<int>& sizes) {
  std::vector<int> offsets(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), offsets.begin(), 0);
  return offsets;
}

void call(const Case& test, MPI_Comm comm, int rank, int ranks) {
  const int size = test.sizes.front();
  std::vector<int> sent(ranks);
  std::vector<int> received(ranks);
  std::vector<int> floats(ranks);
  const bool is_square = std::ssize(test.sizes) > ranks;
  for (int other = 0; other < ranks; ++other) {
    sent[other] = test.sizes[is_square ? rank * ranks + other : other % std::ssize(test.sizes)];
    received[other] = test.sizes[is_square ? other * ranks + rank : rank % std::ssize(test.sizes)];
    floats[other] = sent[other] / float_size;
  }
  const std::vector<int> at = offsets_of(sent);
  const std::size_t room =
      std::accumulate(sent.begin(), sent.end(), 1) + std::accumulate(received.begin(), received.end(), 0);
  static std::vector<char> input;
  static std::vector<char> output;
  input.resize(std::max(input.size(), room));
  output.resize(input.size());
  const char* in = input.data();
  char* out = output.data();
  const int count = size / float_size;
  const std::string& name = test.collective;
  // A name with an i before it is the non-blocking call, which is waited for at once.
  const auto run = [&](const std::string& blocking_name, auto blocking, auto nonblocking, auto... arguments) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (name == blocking_name) blocking(arguments...);
    if (name == "i" + blocking_name) nonblocking(arguments..., &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  };
  run("barrier", MPI_Barrier, MPI_Ibarrier, comm);
  run("bcast", MPI_Bcast, MPI_Ibcast, out, size, MPI_BYTE, test.root, comm);
  run("reduce", MPI_Reduce, MPI_Ireduce, in, out, count, MPI_FLOAT, MPI_SUM, test.root, comm);
  run("allreduce", MPI_Allreduce, MPI_Iallreduce, in, out, count, MPI_FLOAT, MPI_SUM, comm);
  run("gather", MPI_Gather, MPI_Igather, in, size, MPI_BYTE, out, size, MPI_BYTE, test.root, comm);
  run("gatherv", MPI_Gatherv, MPI_Igatherv, in, sent[rank], MPI_BYTE, out, sent.data(), at.data(), MPI_BYTE, test.root,
      comm);
  run("scatter", MPI_Scatter, MPI_Iscatter, in, size, MPI_BYTE, out, size, MPI_BYTE, test.root, comm);
  run("scatterv", MPI_Scatterv, MPI_Iscatterv, in, sent.data(), at.data(), MPI_BYTE, out, sent[rank], MPI_BYTE,
      test.root, comm);
  run("allgather", MPI_Allgather, MPI_Iallgather, in, size, MPI_BYTE, out, size, MPI_BYTE, comm);
  run("allgatherv", MPI_Allgatherv, MPI_Iallgatherv, in, sent[rank], MPI_BYTE, out, sent.data(), at.data(), MPI_BYTE,
      comm);
  run("alltoall", MPI_Alltoall, MPI_Ialltoall, in, size, MPI_BYTE, out, size, MPI_BYTE, comm);
  run("alltoallv", MPI_Alltoallv, MPI_Ialltoallv, in, sent.data(), at.data(), MPI_BYTE, out, received.data(),
      offsets_of(received).data(), MPI_BYTE, comm);
  run("reduce_scatter", MPI_Reduce_scatter, MPI_Ireduce_scatter, in, out, floats.data(), MPI_FLOAT, MPI_SUM, comm);
  run("reduce_scatter_block", MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, in, out, count, MPI_FLOAT, MPI_SUM,
      comm);
  run("scan", MPI_Scan, MPI_Iscan, in, out, count, MPI_FLOAT, MPI_SUM, comm);
  run("exscan", MPI_Exscan, MPI_Iexscan, in, out, count, MPI_FLOAT, MPI_SUM, comm);
}

/// This rank's messages to each peer, then its bytes.
std::vector<unsigned long> totals;

void run_cases(const char* file) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  // HAN makes its communicators in the first call.
  MPI_Barrier(MPI_COMM_WORLD);
  std::ifstream cases(file);
  int number = 0;
  for (std::string line; std::getline(cases, line); ++number) {
    Case test;
    std::istringstream words(line);
    words >> test.collective >> test.algorithm >> test.segment >> test.fanout >> test.root;
    for (int size = 0; words >> size;) test.sizes.push_back(size);
    MPI_Comm comm = communicator_for(test);
    totals.assign(2 * static_cast<std::size_t>(ranks), 0);
    call(test, comm, rank, ranks);
    std::vector<unsigned long> own = totals;
    if (comm != MPI_COMM_WORLD) MPI_Comm_free(&comm);
    std::vector<unsigned long> all(own.size() * ranks);
    MPI_Gather(own.data(), 2 * ranks, MPI_UNSIGNED_LONG, all.data(), 2 * ranks, MPI_UNSIGNED_LONG, 0, MPI_COMM_WORLD);
    for (int pair = 0; pair < ranks * ranks && rank == 0; ++pair) {
      const int place = pair / ranks * 2 * ranks + pair % ranks;
      if (all[place] > 0)
        std::cout << number << ' ' << pair / ranks << ' ' << pair % ranks << ' ' << all[place] << ' '
                  << all[place + ranks] << '\n';
    }
  }
  if (rank == 0) std::cout << "done " << number << '\n';
}

}  // namespace

// The monitoring component calls this for every message. Its own version adds up a whole run; this one takes its place,
// so that one run can report thousands of cases.
extern "C" [[gnu::visibility("default")]] void mca_common_monitoring_record_pml(int peer, std::size_t bytes,
                                                                                int /*tag*/) {
  if (totals.empty()) return;
  ++totals[peer];
  totals[totals.size() / 2 + peer] += bytes;
}

int main(int argc, char** argv) {
  int threads = 0;
  MPI_Init(&argc, &argv);
  MPI_T_init_thread(MPI_THREAD_SINGLE, &threads);
  require(argc == 2, "usage: oracle CASES");
  run_cases(argv[1]);
  MPI_T_finalize();
  return MPI_Finalize();
}
