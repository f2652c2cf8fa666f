#include "engines/smpi/exec/requests.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "core/error.hpp"
#include "engines/smpi/exec/activity.hpp"
#include "engines/smpi/exec/errors.hpp"
#include "engines/smpi/exec/recorder.hpp"
#include "engines/smpi/simgrid_platform.hpp"

namespace collsim::smpi::exec {
namespace {

using Handles = std::span<MPI_Request>;

std::unordered_map<MPI_Request, Request>& all_requests() {
  // Never destroyed: requests hold datatypes, which cannot be freed once the simulation has ended.
  static std::unordered_map<MPI_Request, Request>& all = *new std::unordered_map<MPI_Request, Request>;
  return all;
}

/// Null for MPI_REQUEST_NULL, and for a request of SMPI's own.
Request* find_request(MPI_Request handle) {
  return all_requests().contains(handle) ? &all_requests().at(handle) : nullptr;
}

bool is_smpis(MPI_Request handle) { return handle != MPI_REQUEST_NULL && find_request(handle) == nullptr; }

bool is_active(MPI_Request handle) {
  const Request* request = find_request(handle);
  return request == nullptr ? handle != MPI_REQUEST_NULL : !request->start || !request->messages.empty();
}

bool is_complete(MPI_Request handle) {
  const Request* request = find_request(handle);
  const auto has_ended = [](const std::shared_ptr<Message>& each) { return each->transfer == MPI_REQUEST_NULL; };
  return request != nullptr && is_active(handle) && !request->has_running_collective() &&
         std::ranges::all_of(request->messages, has_ended);
}

Handles checked_handles(int count, MPI_Request* handles) {
  if (count < 0) throw CallError{MPI_COMM_WORLD, MPI_ERR_COUNT};
  if (count > 0 && handles == nullptr) throw CallError{MPI_COMM_WORLD, MPI_ERR_ARG};
  return {handles, static_cast<std::size_t>(count)};
}

/// The transfers and collectives that some requests still wait for.
class Pending {
 public:
  explicit Pending(const Request& request) : Pending(Handles()) { add(request); }
  explicit Pending(Handles handles) {
    Activity::of(own_rank()).begin_wait();
    for (MPI_Request handle : handles) {
      if (const Request* request = find_request(handle)) add(*request);
    }
  }

  [[nodiscard]] bool is_empty() const { return left_ == 0 && running_collectives() == 0; }

  void wait_for_all() {
    if (left_ == 1) {
      MPI_Wait(transfers_.data(), MPI_STATUS_IGNORE);
    } else if (left_ > 1) {
      MPI_Waitall(count(), transfers_.data(), MPI_STATUSES_IGNORE);
    }
    for (Message* message : messages_) message->end_transfer();
    for (const BackgroundCall* collective : collectives_) wait_until_ended(*collective);
  }

  /// It may also return before one has ended. SMPI cannot wait for a collective, so a mixture is polled.
  void wait_for_one() {
    if (running_collectives() > 0) {
      left_ > 0 ? static_cast<void>(poll()) : wait_for_news_of_calls();
      return;
    }
    int which = 0;
    MPI_Waitany(count(), transfers_.data(), &which, MPI_STATUS_IGNORE);
    end(which);
  }

  /// Ends one transfer that has arrived, if there is one. SMPI lets a little time pass, so that polling gets somewhere.
  bool poll() {
    int which = MPI_UNDEFINED;
    int is_done = 0;
    const std::ptrdiff_t running = running_collectives();
    if (left_ > 0) {
      MPI_Testany(count(), transfers_.data(), &which, &is_done, MPI_STATUS_IGNORE);
    } else if (running > 0) {
      pause_in_poll();
    }
    if (which != MPI_UNDEFINED) end(which);
    return which != MPI_UNDEFINED || running_collectives() < running;
  }

  void poll_all() {
    while (poll()) {
    }
  }

 private:
  [[nodiscard]] int count() const { return static_cast<int>(transfers_.size()); }

  [[nodiscard]] std::ptrdiff_t running_collectives() const {
    return std::ranges::count(collectives_, false, &BackgroundCall::has_ended);
  }

  void add(const Request& request) {
    if (request.has_running_collective()) collectives_.push_back(request.collective.get());
    for (const std::shared_ptr<Message>& message : request.messages) {
      if (message->transfer == MPI_REQUEST_NULL) continue;
      messages_.push_back(message.get());
      transfers_.push_back(message->transfer);
      ++left_;
    }
  }

  void end(int which) {
    messages_[which]->end_transfer();
    --left_;
  }

  std::vector<Message*> messages_;
  std::vector<MPI_Request> transfers_;
  std::vector<const BackgroundCall*> collectives_;
  int left_ = 0;
};

void set_empty(MPI_Status* status) {
  Message{}.describe(status);
  if (status != MPI_STATUS_IGNORE) status->MPI_ERROR = MPI_SUCCESS;
}

/// Of a request whose messages have ended.
CallError outcome(Request& request, MPI_Status* status) {
  if (request.finish) {
    std::exchange(request.finish, nullptr)();
    end_polling();
  }
  if (request.messages.empty()) {
    set_empty(status);
  } else {
    request.messages.front()->describe(status);
  }
  const bool is_truncated = std::ranges::any_of(request.messages, &Message::is_truncated);
  return {request.comm, is_truncated ? MPI_ERR_TRUNCATE : MPI_SUCCESS};
}

/// Passes an error to its handler, while the request still keeps the communicator alive.
int result_of(const CallError& error) { return error.code == MPI_SUCCESS ? MPI_SUCCESS : handle_error(error); }

/// Ends a request that is complete, inactive or SMPI's own.
int retire(MPI_Request& handle, MPI_Status* status) {
  Request* request = find_request(handle);
  if (request == nullptr) return MPI_Wait(&handle, status);
  const int result = result_of(outcome(*request, status));
  request->messages.clear();
  if (!request->start) free_request(&handle);
  return result;
}

/// The results of a call that ends several requests.
class Statuses {
 public:
  explicit Statuses(MPI_Status* statuses) : statuses_(statuses) {}

  [[nodiscard]] MPI_Status* next() const { return statuses_ == MPI_STATUSES_IGNORE ? statuses_ : statuses_ + count_; }
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int result() const { return result_; }

  void add(int result) {
    if (next() != MPI_STATUS_IGNORE) next()->MPI_ERROR = result;
    if (result != MPI_SUCCESS) result_ = MPI_ERR_IN_STATUS;
    ++count_;
  }

 private:
  MPI_Status* statuses_;
  int count_ = 0;
  int result_ = MPI_SUCCESS;
};

/// Ends an active request if it is complete, and then gives its result.
std::optional<int> try_retire(MPI_Request& handle, MPI_Status* status) {
  if (!is_smpis(handle)) return is_complete(handle) ? std::optional(retire(handle, status)) : std::nullopt;
  int is_done = 0;
  const int result = MPI_Test(&handle, &is_done, status);
  return is_done != 0 ? std::optional(result) : std::nullopt;
}

std::optional<int> retire_first(Handles handles, int* which, MPI_Status* status) {
  for (*which = 0; *which < std::ssize(handles); ++*which) {
    if (const std::optional<int> result = try_retire(handles[*which], status)) return result;
  }
  *which = MPI_UNDEFINED;
  if (std::ranges::any_of(handles, is_active)) return std::nullopt;
  set_empty(status);
  return MPI_SUCCESS;
}

/// SMPI cannot wait for its own requests together with transfers, so a mixture is polled.
void await_progress(Handles handles, Pending& pending) {
  if (std::ranges::any_of(handles, is_smpis)) {
    pending.poll();
  } else {
    pending.wait_for_one();
  }
}

int retire_all(Handles handles, MPI_Status* statuses) {
  Statuses results(statuses);
  for (MPI_Request& handle : handles) results.add(retire(handle, results.next()));
  return results.result();
}

int retire_some(Handles handles, int* ended, int* indices, MPI_Status* statuses) {
  const bool has_active = std::ranges::any_of(handles, is_active);
  Statuses results(statuses);
  for (int nth = 0; nth < std::ssize(handles); ++nth) {
    if (const std::optional<int> result = try_retire(handles[nth], results.next())) {
      indices[results.count()] = nth;
      results.add(*result);
    }
  }
  *ended = has_active ? results.count() : MPI_UNDEFINED;
  return results.result();
}

}  // namespace

MPI_Request add_request(Request request) {
  MPI_Request handle = MPI_REQUEST_NULL;
  MPI_Recv_init(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, request.comm, &handle);
  all_requests()[handle] = std::move(request);
  return handle;
}

int wait_for(Request request, MPI_Status* status) {
  Pending(request).wait_for_all();
  return result_of(outcome(request, status));
}

int start_request(MPI_Request* handle) {
  Request* request = find_request(checked_handles(1, handle).front());
  if (request == nullptr || !request->start) throw InputError("a request is not a persistent one");
  if (!request->messages.empty()) throw InputError("a request is still active");
  request->messages = request->start();
  return MPI_SUCCESS;
}

int start_requests(int count, MPI_Request* handles) {
  for (MPI_Request& handle : checked_handles(count, handles)) start_request(&handle);
  return MPI_SUCCESS;
}

int free_request(MPI_Request* handle) {
  if (const Request* request = find_request(checked_handles(1, handle).front())) {
    // Messages that are under way go on, and SMPI needs their transfers for that.
    for (const std::shared_ptr<Message>& message : request->messages) message->keep_copy();
    all_requests().erase(*handle);
  }
  return MPI_Request_free(handle);
}

int cancel_request(MPI_Request* handle) {
  const Request* request = find_request(checked_handles(1, handle).front());
  if (request == nullptr) return MPI_Cancel(handle);
  for (const std::shared_ptr<Message>& message : request->messages) message->cancel();
  return MPI_SUCCESS;
}

int request_status(MPI_Request handle, int* is_done, MPI_Status* status) {
  Request* request = find_request(handle);
  if (request == nullptr) return MPI_Request_get_status(handle, is_done, status);
  Pending pending(*request);
  pending.poll_all();
  *is_done = pending.is_empty() ? 1 : 0;
  return pending.is_empty() ? result_of(outcome(*request, status)) : MPI_SUCCESS;
}

int wait_one(MPI_Request* handle, MPI_Status* status) {
  Pending(checked_handles(1, handle)).wait_for_all();
  return retire(*handle, status);
}

int test_one(MPI_Request* handle, int* is_done, MPI_Status* status) {
  const Handles handles = checked_handles(1, handle);
  Pending(handles).poll_all();
  int which = 0;
  const std::optional<int> result = retire_first(handles, &which, status);
  *is_done = result ? 1 : 0;
  return result.value_or(MPI_SUCCESS);
}

int wait_all(int count, MPI_Request* requests, MPI_Status* statuses) {
  const Handles handles = checked_handles(count, requests);
  Pending(handles).wait_for_all();
  return retire_all(handles, statuses);
}

int test_all(int count, MPI_Request* requests, int* is_done, MPI_Status* statuses) {
  const Handles handles = checked_handles(count, requests);
  Pending pending(handles);
  pending.poll_all();
  *is_done = pending.is_empty() ? 1 : 0;
  // SMPI cannot tell whether its own are complete without ending them.
  for (MPI_Request& handle : handles) {
    if (*is_done != 0 && is_smpis(handle)) MPI_Test(&handle, is_done, MPI_STATUS_IGNORE);
  }
  return *is_done != 0 ? retire_all(handles, statuses) : MPI_SUCCESS;
}

int wait_any(int count, MPI_Request* requests, int* which, MPI_Status* status) {
  const Handles handles = checked_handles(count, requests);
  for (Pending pending(handles);; await_progress(handles, pending)) {
    if (const std::optional<int> result = retire_first(handles, which, status)) return *result;
  }
}

int test_any(int count, MPI_Request* requests, int* which, int* is_done, MPI_Status* status) {
  const Handles handles = checked_handles(count, requests);
  std::optional<int> result = retire_first(handles, which, status);
  for (Pending pending(handles); !result && pending.poll();) result = retire_first(handles, which, status);
  *is_done = result ? 1 : 0;
  return result.value_or(MPI_SUCCESS);
}

int wait_some(int count, MPI_Request* requests, int* ended, int* indices, MPI_Status* statuses) {
  const Handles handles = checked_handles(count, requests);
  for (Pending pending(handles);; await_progress(handles, pending)) {
    if (std::ranges::any_of(handles, is_complete)) pending.poll_all();
    const int result = retire_some(handles, ended, indices, statuses);
    if (*ended != 0) return result;
  }
}

int test_some(int count, MPI_Request* requests, int* ended, int* indices, MPI_Status* statuses) {
  const Handles handles = checked_handles(count, requests);
  Pending(handles).poll_all();
  return retire_some(handles, ended, indices, statuses);
}

}  // namespace collsim::smpi::exec
