#include "programs/recording/call_store.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

constexpr std::int64_t bytes_per_call = sizeof(RecordedCall);
constexpr std::size_t most_unwritten = 1 << 16;

std::string temporary_folder() { return environment_variable("TMPDIR").value_or("/tmp"); }

[[noreturn]] void fail_to_store(int error) {
  throw InputError("cannot keep the recording's calls in {}: {}. TMPDIR names another folder",
                   printable(temporary_folder()), std::strerror(error));
}

int open_nameless_file() {
  std::string name = temporary_folder() + "/collsim-XXXXXX";
  const int file = mkostemp(name.data(), O_CLOEXEC);
  if (file < 0) fail_to_store(errno);
  unlink(name.c_str());
  return file;
}

}  // namespace

CallStore::CallStore() : file_(open_nameless_file()) {}

void CallStore::append(const RecordedCall& call) {
  if (unwritten_.size() == most_unwritten) {
    write_to_file(written_, unwritten_);
    written_ = size();
    unwritten_.clear();
  }
  unwritten_.push_back(call);
}

void CallStore::read(std::int64_t first, std::span<RecordedCall> calls) const {
  const std::int64_t on_disk = std::clamp<std::int64_t>(written_ - first, 0, std::ssize(calls));
  if (on_disk > 0 &&
      pread(file_.get(), calls.data(), on_disk * bytes_per_call, first * bytes_per_call) != on_disk * bytes_per_call)
    fail_to_store(errno);
  if (on_disk < std::ssize(calls))
    std::copy_n(unwritten_.begin() + (first + on_disk - written_), std::ssize(calls) - on_disk,
                calls.begin() + on_disk);
}

void CallStore::write(std::int64_t first, std::span<const RecordedCall> calls) {
  const std::int64_t on_disk = std::clamp<std::int64_t>(written_ - first, 0, std::ssize(calls));
  if (on_disk > 0) write_to_file(first, calls.first(on_disk));
  if (on_disk < std::ssize(calls))
    std::ranges::copy(calls.subspan(on_disk), unwritten_.begin() + (first + on_disk - written_));
}

void CallStore::write_to_file(std::int64_t first, std::span<const RecordedCall> calls) const {
  const ssize_t written = pwrite(file_.get(), calls.data(), calls.size_bytes(), first * bytes_per_call);
  if (written != std::ssize(calls) * bytes_per_call) fail_to_store(written < 0 ? errno : ENOSPC);
}

bool CallReader::refill() {
  constexpr std::int64_t calls_at_a_time = 128;
  calls_.resize(std::min(calls_at_a_time, left_.end - left_.first));
  store_->read(left_.first, calls_);
  left_.first += std::ssize(calls_);
  taken_ = 0;
  return !calls_.empty();
}

}  // namespace collsim
