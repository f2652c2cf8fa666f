#pragma once

#include <mpi.h>

#include <functional>
#include <memory>
#include <vector>

#include "engines/smpi/background.hpp"
#include "engines/smpi/exec/messages.hpp"

// MPI's requests. The program's handle is a request of SMPI's that is never started, since SMPI's Fortran functions
// need a real one. One-sided and generalized requests are SMPI's own, and are passed on to it.
namespace collsim::smpi::exec {

using Messages = std::vector<std::shared_ptr<Message>>;

struct Request {
  /// For its error handler.
  MPI_Comm comm = MPI_COMM_NULL;
  /// It is complete when all have ended. The first gives the status.
  Messages messages;
  /// Only in a persistent request, which is inactive while it has no messages.
  std::function<Messages()> start;
  /// Of a non-blocking collective, in place of messages.
  std::shared_ptr<const BackgroundCall> collective;
  /// What that has left to do once it has ended.
  std::function<void()> finish;

  [[nodiscard]] bool has_running_collective() const { return collective && !collective->has_ended; }
};

[[nodiscard]] MPI_Request add_request(Request request);
/// Waits for a request that has no handle.
int wait_for(Request request, MPI_Status* status);

decltype(MPI_Start) start_request;
decltype(MPI_Startall) start_requests;
decltype(MPI_Request_free) free_request;
decltype(MPI_Cancel) cancel_request;
decltype(MPI_Request_get_status) request_status;
decltype(MPI_Wait) wait_one;
decltype(MPI_Test) test_one;
decltype(MPI_Waitall) wait_all;
decltype(MPI_Testall) test_all;
decltype(MPI_Waitany) wait_any;
decltype(MPI_Testany) test_any;
decltype(MPI_Waitsome) wait_some;
decltype(MPI_Testsome) test_some;

}  // namespace collsim::smpi::exec
