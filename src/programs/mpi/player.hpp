#pragma once

#include <mpi.h>

#include <cstdint>
#include <vector>

#include "collectives/steps.hpp"
#include "core/error.hpp"

namespace collsim {

/// What differs between the places where steps are played through MPI: timed under SMPI, checked under SMPI, or on a
/// real cluster.
class Stage {
 public:
  virtual ~Stage() = default;

  /// MPI_BOTTOM where there is no payload.
  [[nodiscard]] virtual void* address(Region region) = 0;
  virtual void copy(const Step& step) = 0;
  virtual void reduce(const Step& step) = 0;
  virtual void compute(Seconds /*duration*/) {}
  virtual void use_buffers(Bytes /*on_node*/) {}
  /// Whether a send has to be synchronous although the algorithm does not ask for that.
  [[nodiscard]] virtual bool is_synchronous(const Step& /*send*/) const { return false; }
  /// `size` is what MPI gets, which from 2 GiB on is cut to whole elements.
  virtual void will_send(Rank /*to*/, Bytes /*size*/, Delivery /*delivery*/) {}
  virtual void has_posted_send(Rank /*to*/, Bytes /*size*/, Delivery /*delivery*/) {}
  virtual void will_wait() {}
  virtual void will_receive(Weight /*weight*/) {}
  [[nodiscard]] virtual int tag(Context context, Bytes /*size*/) const { return static_cast<int>(context); }
  virtual void end_call() {}
  /// Takes the steps that start and end non-blocking calls, and those that enter and leave the library.
  virtual void manage_calls(const Step& /*step*/) { throw InternalError("non-blocking calls cannot be run here"); }
};

struct Played {
  Seconds clocked;
  std::vector<Seconds> laps;
  std::int64_t clocked_sends = 0;
  /// Sends less receives: over all ranks, what is left unmatched.
  std::int64_t surplus = 0;
};

/// Plays this rank's steps with point-to-point calls on MPI_COMM_WORLD or a copy of it.
[[nodiscard]] Played play(Steps steps, Stage& stage, MPI_Comm world = MPI_COMM_WORLD);

}  // namespace collsim
