#include "programs/recording/recording.hpp"

#include <bit>
#include <cmath>
#include <map>

#include "core/lists.hpp"
#include "core/random.hpp"
#include "programs/recording/consistency.hpp"

namespace collsim {
namespace {

std::string name_of_phase(const std::string& function, const RecordedCall& call) {
  const std::string half = call.sends() ? " (send)" : " (receive)";
  if (function.starts_with("MPI_Sendrecv")) return function + half;
  return function + (function.starts_with("MPI_Start") && !call.is_collective() ? half : "") +
         (call.is_pending() ? " + wait" : "");
}

}  // namespace

/// Goes through the calls of each rank, and gives each its phase.
class Recording::Loader {
 public:
  explicit Loader(Recording& recording)
      : recording_(recording), archive_(recording.archive_), check_(archive_), stretches_(archive_) {}

  void load(const Monitor& monitor) {
    constexpr std::int64_t calls_at_a_time = 1 << 14;
    std::vector<RecordedCall> calls;
    for (int rank = 0; rank < archive_.ranks(); ++rank) {
      recording_.computation_.emplace_back();
      own_ = {};
      const auto [first, end] = archive_.calls_of_ranks[rank];
      for (std::int64_t position = first; position < end; position += calls_at_a_time) {
        monitor.throw_if_cancelled();
        calls.resize(std::min(calls_at_a_time, end - position));
        archive_.store.read(position, calls);
        for (std::int64_t nth = 0; RecordedCall& call : calls) add(rank, position + nth++, call);
        archive_.store.write(position, calls);
      }
    }
    check_.finish();
    recording_.stretches_ = stretches_.finish();
    std::map<std::vector<Bytes>, std::shared_ptr<const Counts>> known;
    for (const std::vector<Bytes>& row : rows_) {
      std::shared_ptr<const Counts>& counts = known[row];
      if (!counts) counts = std::make_shared<const Counts>(Counts::Rows{row});
      recording_.counts_.push_back(counts);
    }
  }

 private:
  /// Of the rank that is being read.
  struct Progress {
    std::vector<RecordedCall> blocks;
    absl::flat_hash_map<std::uint16_t, std::uint16_t> phase_of_slot;
    absl::flat_hash_map<std::uint32_t, std::size_t> uneven_calls_of_communicator;
  };

  void add(int rank, std::int64_t position, RecordedCall& call) {
    recording_.computation_.back() += Seconds(call.computation);
    for (const std::uint64_t field : std::initializer_list<std::uint64_t>{
             static_cast<std::uint64_t>(call.size.value()), std::bit_cast<std::uint32_t>(call.computation),
             static_cast<std::uint64_t>(call.peer), call.channel, index(call.kind), index(call.collective)})
      recording_.digest_ = mix(recording_.digest_, field);
    recording_.starts_collectives_ = recording_.starts_collectives_ || call.kind == RecordedCall::Kind::StartCollective;
    check_.add(rank, call, own_.blocks);
    stretches_.add(rank, position, call);
    call.is_block() ? own_.blocks.push_back(call) : own_.blocks.clear();
    const bool has_phase = call.sends() || call.receives() || call.is_collective();
    call.label = has_phase                               ? count_in_phase(rank, call)
                 : call.kind == RecordedCall::Kind::Wait ? own_.phase_of_slot[call.slot]
                                                         : 0;
    if (call.is_pending()) own_.phase_of_slot[call.slot] = call.label;
    if (call.is_collective() && recording_.has_shared_counts(call)) call.size = Bytes(add_to_row(rank, call));
  }

  /// Sizes within a factor of four are alike. Blocks that may differ always are, so that all ranks agree.
  std::uint16_t count_in_phase(int rank, const RecordedCall& call) {
    const bool is_uneven = call.is_collective() && traits(call.collective).uneven;
    const std::uint64_t size_class =
        is_uneven ? 0 : (std::bit_width(static_cast<std::uint64_t>(call.size.value())) + 1) / 2;
    const std::size_t ranks = call.is_collective() ? archive_.members_of(call.channel).size() : 0;
    std::vector<RecordedPhase>& phases = recording_.phases_;
    // A Sendrecv posts its receive only if it also sends.
    const RecordedCall::Kind kind = call.receives() ? RecordedCall::Kind::Receive : call.kind;
    const auto [entry, is_new] =
        phase_numbers_.try_emplace({call.label, kind, call.collective, size_class, ranks}, phases.size());
    if (is_new) {
      if (phases.size() > std::numeric_limits<std::uint16_t>::max())
        archive_.fail_at(rank, call.event, "the program makes too many kinds of call");
      phases.push_back({.name = name_of_phase(archive_.functions[call.label], call),
                        .example = call,
                        .calls_of_ranks = std::vector<std::int64_t>(archive_.ranks())});
    }
    RecordedPhase& phase = phases[entry->second];
    phase.bytes += call.size.real();
    ++phase.calls;
    ++phase.calls_of_ranks[rank];
    return static_cast<std::uint16_t>(entry->second);
  }

  /// Returns the row's number.
  std::int64_t add_to_row(int rank, const RecordedCall& call) {
    const std::vector<Rank>& members = archive_.members_of(call.channel);
    const auto [entry, is_new] =
        row_numbers_.try_emplace({call.channel, own_.uneven_calls_of_communicator[call.channel]++}, std::ssize(rows_));
    if (is_new) rows_.emplace_back(members.size());
    rows_[entry->second][index_of(members, Rank{rank})] = call.size;
    return entry->second;
  }

  Recording& recording_;
  Archive& archive_;
  ConsistencyCheck check_;
  StretchFinder stretches_;
  Progress own_;
  absl::flat_hash_map<std::tuple<std::uint16_t, RecordedCall::Kind, Collective, std::uint64_t, std::size_t>,
                      std::size_t>
      phase_numbers_;
  /// By communicator, and by the call's number there.
  absl::flat_hash_map<std::pair<std::uint32_t, std::size_t>, std::int64_t> row_numbers_;
  std::vector<std::vector<Bytes>> rows_;
};

Bytes RecordedPhase::mean_size() const {
  const std::int64_t unit = example.is_collective() && traits(example.collective).reduces ? 4 : 1;
  return Bytes(unit * std::llround(std::ceil(bytes / static_cast<double>(unit * calls))));
}

Recording::Recording(const std::filesystem::path& path, const Monitor& monitor) {
  read_archive(path, archive_, monitor);
  Loader(*this).load(monitor);
}

Operation Recording::operation_of(const RecordedCall& call) const {
  Operation operation{.collective = call.called(), .bytes = call.size, .root = call.peer};
  if (!has_shared_counts(call)) return operation;
  const std::shared_ptr<const Counts>& counts = counts_[call.size.value()];
  operation.bytes = counts->mean();
  if (call.collective != Collective::Alltoallv) operation.counts = counts;
  return operation;
}

std::vector<std::string> Recording::notes() const {
  std::vector<std::string> notes;
  if (!archive_.unrecorded.empty()) notes.push_back(describe(archive_.unrecorded));
  if (archive_.is_own) return notes;
  notes.emplace_back(
      "This archive has no CPU times, so computation is the wall time between calls, with the tracer's own overhead.");
  if (std::ranges::any_of(phases_,
                          [](const RecordedPhase& phase) { return phase.example.collective == Collective::Alltoallv; }))
    notes.emplace_back("It has only the totals of each alltoallv, whose blocks are therefore taken to be equal.");
  return notes;
}

std::vector<std::filesystem::path> files_of(const Recording& recording) {
  const std::filesystem::path& anchor = recording.archive().anchor;
  std::vector files{anchor, std::filesystem::path(anchor).replace_extension(".def")};
  std::error_code unreadable;
  append(files, std::filesystem::directory_iterator(std::filesystem::path(anchor).replace_extension(), unreadable));
  return files;
}

}  // namespace collsim
