#include "engines/smpi/exec/communicators.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "engines/smpi/exec/recorder.hpp"
#include "engines/smpi/simgrid_platform.hpp"

namespace collsim::smpi::exec {
namespace {

struct Directory {
  std::map<std::vector<Rank>, Communicator> groups;
  std::shared_ptr<CommunicatorState> world;
  /// Without MPI_COMM_WORLD, whose handle is the same on all ranks.
  std::unordered_map<MPI_Comm, Membership> by_handle;
  int communicators = 0;
};

Directory& directory() {
  // Never destroyed: unreceived messages hold datatypes, which cannot be freed once the simulation has ended.
  static Directory& all = *new Directory;
  return all;
}

const Communicator& group_of(MPI_Comm comm) {
  MPI_Group own = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  int size = 0;
  MPI_Comm_group(comm, &own);
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Comm_size(comm, &size);
  std::vector<int> numbers(size);
  std::vector<int> in_world(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  MPI_Group_translate_ranks(own, size, numbers.data(), world, in_world.data());
  MPI_Group_free(&own);
  MPI_Group_free(&world);
  std::vector<Rank> members(size);
  std::ranges::transform(in_world, members.begin(), [](int rank) { return Rank{rank}; });
  return directory().groups.try_emplace(members, *program_run().site.world, members, 0).first->second;
}

std::shared_ptr<CommunicatorState> make_communicator(const Communicator& group) {
  return std::make_shared<CommunicatorState>(CommunicatorState{
      .group = group, .number = directory().communicators++, .members = std::vector<Member>(group.size())});
}

/// Members make the communicators of one parent in the same order, so the oldest that a rank lacks is the right one.
Membership join_child(CommunicatorState& parent, MPI_Comm handle) {
  const Communicator& group = group_of(handle);
  int rank = 0;
  MPI_Comm_rank(handle, &rank);
  std::list<CommunicatorState::Child>& forming = parent.children[&group];
  std::list<CommunicatorState::Child>::iterator child =
      std::ranges::find_if(forming, [rank](const CommunicatorState::Child& each) { return !each.has_joined[rank]; });
  if (child == forming.end())
    child = forming.insert(child, {make_communicator(group), std::vector<bool>(group.size())});
  Membership membership{child->communicator, rank};
  child->has_joined[rank] = true;
  if (++child->joined == membership.ranks()) forming.erase(child);
  return membership;
}

}  // namespace

void Membership::require_root(int root) const {
  if (root < 0 || root >= ranks()) throw InputError("the root is {}, in a communicator of {} ranks", root, ranks());
}

Membership membership_in(MPI_Comm comm) {
  if (comm == MPI_COMM_NULL) throw InputError("the communicator is MPI_COMM_NULL");
  require_initialized();
  Directory& all = directory();
  if (!all.world) all.world = make_communicator(group_of(MPI_COMM_WORLD));
  if (comm == MPI_COMM_WORLD) return {all.world, static_cast<int>(own_rank())};
  // No call of the program makes MPI_COMM_SELF.
  if (!all.by_handle.contains(comm)) all.by_handle[comm] = join_child(*all.world, comm);
  return all.by_handle.at(comm);
}

void note_communicator(MPI_Comm parent, MPI_Comm child) {
  if (child != MPI_COMM_NULL) directory().by_handle[child] = join_child(*membership_in(parent).communicator, child);
}

void forget_communicator(MPI_Comm comm) { directory().by_handle.erase(comm); }

}  // namespace collsim::smpi::exec
