#include "engines/smpi/exec/requests.hpp"

#include <unordered_map>
#include <unordered_set>

#include "core/error.hpp"
#include "engines/smpi/exec/datatypes.hpp"

namespace collsim::smpi::exec {
namespace {

struct Persistent {
  std::function<int(MPI_Datatype, MPI_Request*)> start;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  /// Null while it is inactive, which MPI's waits and tests treat alike.
  MPI_Request stand_in = MPI_REQUEST_NULL;
};

std::unordered_map<MPI_Request, Persistent> persistent_requests;
std::unordered_set<MPI_Request> peerless_requests;

Persistent* find_persistent(const MPI_Request* request) {
  const auto found = request != nullptr ? persistent_requests.find(*request) : persistent_requests.end();
  return found != persistent_requests.end() ? &found->second : nullptr;
}

}  // namespace

int make_persistent(MPI_Datatype type, MPI_Comm comm, std::function<int(MPI_Datatype, MPI_Request*)> start,
                    MPI_Request* request) {
  Persistent made{std::move(start)};
  type_dup(type, &made.type);
  const int result = MPI_Recv_init(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, comm, request);
  if (result == MPI_SUCCESS) persistent_requests[*request] = std::move(made);
  return result;
}

int start_request(MPI_Request* request) {
  Persistent* own = find_persistent(request);
  if (own == nullptr) throw InputError("a request is not a persistent one");
  if (own->stand_in != MPI_REQUEST_NULL) throw InputError("a request is still active");
  return own->start(own->type, &own->stand_in);
}

int start_requests(int count, MPI_Request* requests) {
  int result = MPI_SUCCESS;
  for (int nth = 0; nth < count && result == MPI_SUCCESS; ++nth) result = start_request(&requests[nth]);
  return result;
}

int free_request(MPI_Request* request) {
  if (Persistent* own = find_persistent(request)) {
    free_request(&own->stand_in);
    MPI_Type_free(&own->type);
    persistent_requests.erase(*request);
  }
  // SMPI holds no reference to a peerless one, and aborts when asked to drop it.
  if (peerless_requests.erase(*request) > 0) return MPI_Wait(request, MPI_STATUS_IGNORE);
  return MPI_Request_free(request);
}

void note_peerless(MPI_Request request) { peerless_requests.insert(request); }

int wait_any(int count, MPI_Request* requests, int* which, MPI_Status* status) {
  for (*which = 0; *which < count; ++*which) {
    if (peerless_requests.contains(requests[*which])) return MPI_Wait(&requests[*which], status);
  }
  *which = MPI_UNDEFINED;
  return MPI_Waitany(count, requests, which, status);
}

int test_any(int count, MPI_Request* requests, int* which, int* is_done, MPI_Status* status) {
  int result = MPI_Testany(count, requests, which, is_done, status);
  if (*is_done == 0 || *which != MPI_UNDEFINED) return result;
  for (int nth = 0; nth < count && *which == MPI_UNDEFINED; ++nth) {
    if (requests[nth] == MPI_REQUEST_NULL) continue;
    result = MPI_Test(&requests[nth], is_done, status);
    if (*is_done != 0) *which = nth;
  }
  return result;
}

StandIns::StandIns(int count, MPI_Request* requests) {
  for (int nth = 0; requests != nullptr && nth < count; ++nth) {
    if (Persistent* own = find_persistent(&requests[nth])) swapped_.emplace_back(&requests[nth], &own->stand_in);
  }
  for (const auto& [visible, hidden] : swapped_) std::swap(*visible, *hidden);
  for (int nth = 0; requests != nullptr && nth < count; ++nth) {
    if (peerless_requests.contains(requests[nth])) peerless_.emplace_back(&requests[nth], requests[nth]);
  }
}

StandIns::~StandIns() {
  for (const auto& [variable, request] : peerless_) {
    if (*variable != request) peerless_requests.erase(request);
  }
  for (const auto& [visible, hidden] : swapped_) std::swap(*visible, *hidden);
}

}  // namespace collsim::smpi::exec
