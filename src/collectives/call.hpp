#pragma once

#include <span>

#include "collectives/blocks.hpp"
#include "collectives/collective.hpp"
#include "collectives/communicator.hpp"
#include "collectives/counts.hpp"
#include "collectives/process_grid.hpp"
#include "collectives/rounds.hpp"
#include "collectives/shifts.hpp"

namespace collsim {

class Library;

/// The settings of an algorithm. Each algorithm says which of them it has.
struct Tuning {
  /// Pieces in which the data is pipelined; 0 for one piece.
  Bytes segment;
  int radix = 0;
  int fanout = 0;
  /// Messages in flight at a time; 0 for all.
  int window = 0;

  bool operator==(const Tuning&) const = default;
};

/// Ranks that share a node mostly send to the same nodes at neighbouring shifts, so one of those can stand for several.
struct Thinning {
  /// How many are played, of as many shifts as a node has ranks. 0: all.
  std::uint16_t shifts_per_node = 0;
  /// How many groups on a node make the same call at once.
  std::uint16_t groups_per_node = 1;
};

/// A collective call as all its ranks see it.
struct Shape {
  /// In its blocking form.
  Collective collective{};
  bool is_nonblocking = false;
  /// With MPI_IN_PLACE. It only matters to a library's choice.
  bool is_in_place = false;
  int ranks = 1;
  /// The mean block of a blocked collective, otherwise the whole message.
  Bytes bytes;
  /// Data is only ever divided between elements.
  Bytes element{1};
  int root = 0;
  /// Fewer make a sample of each long regular schedule; see Rounds.
  int most_rounds = all_rounds;
  /// The parts of a call do not take it over.
  Thinning thinning;
  /// For a blocked collective.
  Blocks blocks;
  /// For an alltoallv whose blocks differ.
  const Counts* counts = nullptr;
  /// That of `communicator`, in whose own numbers it gives ranks; `peer` turns those into the job's. `use` sets both.
  const Placement* placement = nullptr;
  /// Chooses the algorithms for the parts of a composed one.
  const Library* library = nullptr;
  Tuning tuning;
  /// Null in a shape from `among`.
  const Communicator* communicator = nullptr;
  /// Of a halo exchange. Null: a balanced one in three dimensions.
  const ProcessGrid* grid = nullptr;

  /// The collective in the form in which it was called.
  [[nodiscard]] Collective called() const { return is_nonblocking ? nonblocking_form(collective) : collective; }
  void use(const Communicator& ranks_of_call);
  [[nodiscard]] bool is_on_gpus() const { return placement != nullptr && placement->gpus() != nullptr; }
  [[nodiscard]] int nodes() const { return placement != nullptr ? placement->node_count() : ranks; }
  /// Whether it runs on some of the ranks of a larger call, as the parts of a hierarchical algorithm do.
  [[nodiscard]] bool is_part() const { return communicator == nullptr || communicator->parent() != nullptr; }
  /// All blocks together, or the whole message.
  [[nodiscard]] Bytes total() const { return traits(collective).blocked ? blocks.total() : bytes; }
  [[nodiscard]] std::int64_t elements() const { return total() / element; }
  [[nodiscard]] bool has_equal_blocks() const { return counts != nullptr ? counts->are_equal() : blocks.are_equal(); }
  [[nodiscard]] bool is_divided_by(Locality locality) const {
    return communicator != nullptr && communicator->is_divided_by(locality);
  }
  [[nodiscard]] bool has_two_levels() const { return is_divided_by(Locality::Node); }
  [[nodiscard]] bool has_equal_nodes() const { return placement == nullptr || placement->has_equal_groups(); }
  /// Whether each node has a run of consecutive ranks.
  [[nodiscard]] bool is_placed_by_blocks() const { return placement == nullptr || placement->is_consecutive(); }
  /// Whether the call spans nodes, and their switches can reduce or broadcast its data.
  [[nodiscard]] bool has_sharp() const {
    return placement != nullptr && nodes() > 1 && bytes < placement->sharp_below();
  }
  [[nodiscard]] Blocks sent_by(int rank) const { return counts != nullptr ? counts->sent_by(rank) : blocks; }
  [[nodiscard]] Blocks received_by(int rank) const { return counts != nullptr ? counts->received_by(rank) : blocks; }
  /// MPI libraries return at once from a call with no data, except where no rank can know: an alltoallv, and the
  /// non-blocking v forms, which send empty blocks too.
  [[nodiscard]] bool is_empty() const;
  [[nodiscard]] Bytes input_size(int rank) const;
  [[nodiscard]] Bytes output_size(int rank) const;

  /// Another collective on the same ranks, rooted at 0, with `size` as its block or message.
  [[nodiscard]] Shape as(Collective other, Bytes size) const;
  [[nodiscard]] Shape as(Collective other, Blocks layout) const;
  /// The same collective on a communicator that was split from this one.
  [[nodiscard]] Shape on(const Communicator& group, int group_root = 0) const;
  /// The same on that many ranks, which are taken to have a node each.
  [[nodiscard]] Shape among(int group_size, int group_root = 0) const;
};

/// One rank's view of a call. `input` and `output` are MPI's send and receive buffers; a bcast has only `output`.
struct Call : Shape {
  int rank = 0;
  Region input;
  Region output;
  /// The job's rank of each rank of the call; null if they are the same.
  const Rank* members = nullptr;
  int first_scratch = 0;

  /// That rank of the shape's communicator.
  [[nodiscard]] static Call of(const Shape& shape, int rank);

  /// A rank number, taken round the ring. It may be up to `ranks` out of range.
  [[nodiscard]] int wrap(int number) const {
    return number < 0 ? number + ranks : number >= ranks ? number - ranks : number;
  }
  [[nodiscard]] Rank peer(int number) const { return members != nullptr ? members[wrap(number)] : Rank{wrap(number)}; }
  [[nodiscard]] Rounds rounds(int count) const { return {count, most_rounds}; }
  /// Of an all-to-all that posts all its exchanges at once. One that waits in between is never thinned: a delay then
  /// spreads from rank to rank, by one step for each exchange.
  [[nodiscard]] Shifts shifts() const;
  /// Rooted algorithms count ranks from the root.
  [[nodiscard]] int from_root() const { return wrap(rank - root); }
  [[nodiscard]] Rank peer_from_root(int distance) const { return peer(root + distance); }

  static constexpr int scratch_buffers = 3;
  [[nodiscard]] Region scratch(int number, Bytes size) const {
    return {.buffer = static_cast<Buffer>(index(Buffer::FirstScratch) + first_scratch + number),
            .offset = no_bytes,
            .size = size};
  }

  /// A part of this call, with scratch buffers of its own. This rank must be a member of the shape's communicator.
  [[nodiscard]] Call part(const Shape& shape, Region part_input, Region part_output) const;
  /// The ranks of this rank's socket, node or leaf, and whether it is the lowest of them.
  [[nodiscard]] const Communicator& group(Locality locality) const { return communicator->split(locality, rank); }
  [[nodiscard]] bool is_leader(Locality locality = Locality::Node) const {
    return communicator->is_leader(locality, rank);
  }
};

}  // namespace collsim
