#include "engines/smpi/exec/all_to_all_w.hpp"

#include "engines/smpi/exec/errors.hpp"
#include "engines/smpi/exec/requests.hpp"

namespace collsim::smpi::exec {

int ialltoallw(const void* from, const int* sent, const int* sent_offsets, const MPI_Datatype* sent_types, void* into,
               const int* counts, const int* offsets, const MPI_Datatype* types, MPI_Comm comm, MPI_Request* handle) {
  const Membership own = membership_in(comm);
  if (handle == nullptr) throw CallError{comm, MPI_ERR_REQUEST};
  const std::int64_t number = ++own.own().alltoallw_calls;
  Request request{.comm = comm};
  for (int peer = 0; peer < own.ranks(); ++peer) {
    const Block received = Block{.address = into, .count = counts[peer], .type = types[peer]}.moved(offsets[peer]);
    const Block given =
        is_in_place(from)
            ? received
            : Block{.address = from, .count = sent[peer], .type = sent_types[peer]}.moved(sent_offsets[peer]);
    // It is copied before anything is received, which MPI_IN_PLACE needs.
    const std::shared_ptr<const Packed> payload = std::make_shared<const Packed>(given.pack_for_collective());
    if (peer == own.rank) {
      received.unpack(*payload);
      continue;
    }
    request.messages.push_back(post_send(own, peer, {.tag = 0, .collective = number}, {}, SendMode::Standard, payload));
    request.messages.push_back(post_receive(own, {.source = peer, .tag = 0, .collective = number}, received));
  }
  *handle = add_request(std::move(request));
  return MPI_SUCCESS;
}

int alltoallw(const void* from, const int* sent, const int* sent_offsets, const MPI_Datatype* sent_types, void* into,
              const int* counts, const int* offsets, const MPI_Datatype* types, MPI_Comm comm) {
  MPI_Request request = MPI_REQUEST_NULL;
  ialltoallw(from, sent, sent_offsets, sent_types, into, counts, offsets, types, comm, &request);
  return wait_one(&request, MPI_STATUS_IGNORE);
}

}  // namespace collsim::smpi::exec
