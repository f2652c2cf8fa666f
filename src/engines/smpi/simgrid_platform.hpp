#pragma once

#include "platform/machine.hpp"

namespace collsim::smpi {

/// Configures SimGrid and builds the machine in it, with one host for each rank. Messages below `eager_threshold` that
/// are not sent synchronously are eager. The machine must outlive the simulation.
void build_platform(const Machine& machine, Bytes eager_threshold);

}  // namespace collsim::smpi
