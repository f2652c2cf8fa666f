#include "engines/smpi/session.hpp"

#include <unistd.h>

#include <csignal>
#include <deque>
#include <simgrid/s4u.hpp>

#include "core/process.hpp"
#include "engines/smpi/simgrid_platform.hpp"
#include "platform/platform_file.hpp"

namespace collsim::smpi {
namespace {

bool sends_eagerly(const Job& job) {
  for (int rank = 0; rank < job.program->world().size(); rank += job.class_size) {
    Steps steps = job.steps(rank);
    while (const Step* next = steps.next()) {
      if (next->sends() && job.machine->cost(next->source.size, Rank{rank}, next->to, next->delivery()).eager)
        return true;
    }
  }
  return false;
}

}  // namespace

const Order& order() {
  static const Order received = decode_order(Descriptor(dup(STDIN_FILENO)).read_from_start());
  return received;
}

const AllJobs& all_jobs() {
  static const AllJobs jobs(order().job);
  return jobs;
}

Bytes eager_threshold() {
  static const Bytes threshold = [] {
    const Job& job = order().job;
    const Bytes larger = job.machine->transport().largest_eager_limit();
    return order().trials.empty() && larger > no_bytes && (!all_jobs().others().empty() || sends_eagerly(job))
               ? larger
               : no_bytes;
  }();
  return threshold;
}

void pass_call_gate(int calls_ended) {
  struct Gate {
    int ended = 0;
    int held = 0;
    simgrid::s4u::SemaphorePtr open = simgrid::s4u::Semaphore::create(0);
  };
  static std::deque<Gate> gates;
  const int ranks = all_jobs().timed_ranks();
  if (std::ssize(gates) < calls_ended) gates.emplace_back();
  Gate& own = gates[calls_ended - 1];
  if (++own.ended == ranks) {
    for (; own.held > 0; --own.held) own.open->release();
  }
  if (calls_ended < run_ahead_calls) return;
  Gate& earlier = gates[calls_ended - run_ahead_calls];
  if (earlier.ended == ranks) return;
  ++earlier.held;
  earlier.open->acquire();
}

void finish(const Reply& reply) { _exit(Descriptor(STDOUT_FILENO).write_all(encode(reply)) ? 0 : 1); }

}  // namespace collsim::smpi

/// SimGrid calls this to load a platform from a shared library.
extern "C" [[gnu::visibility("default")]] void load_platform(const simgrid::s4u::Engine& /*engine*/) {
  using namespace collsim;
  // SimGrid's own handler would list every rank.
  std::signal(SIGINT, SIG_DFL);
  try {
    smpi::build_platform(smpi::all_jobs().machine(), smpi::eager_threshold());
  } catch (const std::exception& error) {
    smpi::finish({error.what()});
  }
  simgrid::s4u::Engine::on_deadlock_cb([] { smpi::finish({"deadlock: a rank waits for a message that never comes"}); });
}
