#pragma once

#include <mpi.h>

#include <functional>
#include <vector>

// What SMPI gets wrong with requests. A persistent one loses an eager message that is still on its way when it starts
// again. So the program's handle here is never started, and each start makes an ordinary request that stands in for it.
namespace collsim::smpi::exec {

/// `start` gets a copy of the datatype, since the program may free its own.
int make_persistent(MPI_Datatype type, MPI_Comm comm, std::function<int(MPI_Datatype, MPI_Request*)> start,
                    MPI_Request* request);

decltype(MPI_Start) start_request;
decltype(MPI_Startall) start_requests;
decltype(MPI_Request_free) free_request;

/// Notes a request whose peer is MPI_PROC_NULL. SMPI's MPI_Waitany frees those that it does not return.
void note_peerless(MPI_Request request);
decltype(MPI_Waitany) wait_any;
/// SMPI's overlooks the requests that ended as they were posted.
decltype(MPI_Testany) test_any;

/// While it exists, the persistent ones among the program's requests are replaced by their stand-ins.
class StandIns {
 public:
  StandIns(int count, MPI_Request* requests);
  StandIns(const StandIns&) = delete;
  StandIns& operator=(const StandIns&) = delete;
  ~StandIns();

 private:
  /// The program's variables, and where their own values wait.
  std::vector<std::pair<MPI_Request*, MPI_Request*>> swapped_;
  /// The variables that hold peerless requests, and those.
  std::vector<std::pair<const MPI_Request*, MPI_Request>> peerless_;
};

}  // namespace collsim::smpi::exec
