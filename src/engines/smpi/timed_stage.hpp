#pragma once

#include "engines/smpi/simgrid_platform.hpp"
#include "programs/mpi/player.hpp"
#include "programs/runtime/local_work.hpp"

namespace collsim::smpi {

/// Moves sizes and no payloads, and charges the machine's time for copies and reductions.
class TimedStage : public Stage {
 public:
  /// `eager_threshold` is the one that the platform was built with.
  TimedStage(const Machine& machine, Rank rank, Bytes eager_threshold)
      : machine_(machine), rank_(rank), threshold_(eager_threshold) {}

  void* address(Region /*region*/) override { return MPI_BOTTOM; }  // NOLINT(performance-no-int-to-ptr)
  void copy(const Step& step) override { spend(local_work(step, machine_, rank_)); }
  void reduce(const Step& step) override { spend(local_work(step, machine_, rank_)); }
  void compute(Seconds duration) override { spend(duration); }
  void use_buffers(Bytes on_node) override { smpi::use_buffers(on_node); }
  [[nodiscard]] bool is_synchronous(const Step& send) const override {
    return !machine_.cost(send.source.size, rank_, send.to, send.delivery()).eager;
  }
  void will_wait() override { announce_wait(); }
  void will_receive(Weight weight) override { announce_receive(weight); }
  void will_send(Rank to, Bytes size, Delivery delivery) override { announce_send(to, size, delivery); }
  void has_posted_send(Rank to, Bytes size, Delivery delivery) override {
    if (delivery.weight.messages > 1) spend(machine_.cost(size, rank_, to, delivery).busy_after);
  }
  /// SMPI keeps small and large receives in different queues, and could let a message overtake from one to the other.
  /// It tells them apart by a size that it casts to int.
  [[nodiscard]] int tag(Context context, Bytes size) const override {
    return 2 * static_cast<int>(context) + (static_cast<int>(size.value()) < threshold_.value() ? 0 : 1);
  }

 protected:
  [[nodiscard]] const Machine& machine() const { return machine_; }

 private:
  const Machine& machine_;
  Rank rank_;
  Bytes threshold_;
};

}  // namespace collsim::smpi
