#include "programs/job.hpp"

namespace collsim {

Site make_site(std::shared_ptr<const Platform> platform, const Layout& layout, std::shared_ptr<const Library> library) {
  if (library->is_nccl() && !platform->has_gpus()) {
    throw InputError("{} needs GPUs, and {} has none. Use --platform dgx-a100 or dgx-h100, or --set node.gpus=N",
                     library->name(), platform->name);
  }
  if (!library->is_nccl() && platform->has_gpus() &&
      !(platform->origins.has("messages.inter_node.latency") && platform->origins.has("messages.intra_node.latency"))) {
    throw InputError(
        "{} describes its GPUs only, without messages.inter_node.latency and messages.intra_node.latency, so {} cannot "
        "run on it. Use --library nccl, or a platform such as hdr-fat-tree",
        platform->name, library->name());
  }
  if (const FabricSpec& fabric = platform->fabric; fabric.sharp.is_on && !fabric.link.may_have_sharp()) {
    platform->origins.fail("fabric.sharp", fmt::format("{} switches have no SHARP, which came with EDR. Use a platform "
                                                       "such as edr-fat-tree, or --set fabric.link=EDR",
                                                       fabric.link.name()));
  }
  const std::shared_ptr<const Machine> machine =
      std::make_shared<const Machine>(std::move(platform), layout, library->transport());
  return {.machine = machine,
          .world = std::make_shared<const Communicator>(machine->shared_placement()),
          .library = std::move(library)};
}

Job Job::on(Platform platform) const {
  return on(std::make_shared<const Machine>(std::make_shared<const Platform>(std::move(platform)), machine->layout(),
                                            program->library->transport()));
}

Job Job::on(std::shared_ptr<const Machine> other) const {
  Job moved{.machine = std::move(other), .program = program};
  if (&moved.machine->placement() != &machine->placement())
    moved.program->move_to(std::make_shared<const Communicator>(moved.machine->shared_placement()));
  return moved;
}

Steps Job::steps(int rank) const {
  return on_platform(program->steps(machine.get(), rank), *machine, Rank{rank}, rank);
}

}  // namespace collsim
