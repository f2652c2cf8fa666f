#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "collsim/context.hpp"
#include "measurements/imb_limits.hpp"
#include "platform/machine.hpp"
#include "programs/method.hpp"
#include "programs/timing.hpp"

// Measures collsim's algorithms on a real MPI. Only collsim-mpi has this, since the library links no MPI.
namespace collsim {

/// The fields are the flags of collsim-mpi.
struct MeasureRequest {
  std::vector<std::string> collectives;
  std::optional<std::string> algorithm;
  std::vector<Bytes> sizes;
  std::optional<int> root;
  std::optional<int> iterations;
  Bytes memory_limit = GiB;
  std::optional<std::string> library;
  std::optional<std::string> method;
  std::optional<std::string> reduce_scatter_size;
};

/// Gets the results as they come, so that a job which is killed has shown what it had.
struct MeasureListener {
  std::function<void(std::string_view library, Method, bool bytes_are_vector)> on_start;
  /// `algorithm` is empty for the library's choice.
  std::function<void(Collective, const Layout&, std::string_view algorithm)> on_table;
  std::function<void(Collective, Bytes, int calls, const Timing&)> on_row;
  /// In place of a row that IMB would refuse.
  std::function<void(const ImbLimits&, Bytes)> on_refusal;
  std::function<void(std::string_view)> on_remark;
};

/// All ranks of MPI_COMM_WORLD call it, and all get the same results or the same InputError.
void measure(const MeasureRequest& request, const RequestContext& context, const MeasureListener& listener);

}  // namespace collsim
