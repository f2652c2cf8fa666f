// How a workload is read.

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "programs/workload.hpp"

namespace collsim {
namespace {

Grid read_grid(const Setting& entry, int ranks) {
  Grid grid;
  if (const Setting* stride = entry.find("stride")) grid.stride = stride->as_count(1, max_ranks);
  const Setting* size = entry.find("group");
  grid.size = size != nullptr ? size->as_count(1, max_ranks) : std::max(1, ranks / grid.stride);
  const std::int64_t block = std::int64_t{grid.stride} * (size != nullptr ? grid.size : 1);
  if (ranks % block != 0)
    entry.fail(fmt::format("these groups need a multiple of {} ranks, and the job has {}", block, ranks));
  return grid;
}

Bytes read_size(const Setting& entry, const CollectiveTraits& kind, int ranks) {
  const Setting* size = entry.find("size");
  const Setting* buffer = entry.find("buffer");
  if (kind.id == Collective::Barrier) {
    if (size != nullptr || buffer != nullptr) entry.fail("a barrier has no size");
    return no_bytes;
  }
  if ((size == nullptr) == (buffer == nullptr))
    entry.fail("give either 'size', as IMB counts it, or 'buffer', for all of a rank's blocks together");
  if (size != nullptr) return size->as(parse_size);
  const Bytes whole = buffer->as(parse_size);
  // Whole floats, so that a reduction keeps its elements.
  const Bytes unit(kind.reduces ? 4 : 1);
  return kind.blocked ? unit * divide_up(whole.value(), unit.value() * ranks) : whole;
}

}  // namespace

Workload::Workload(Setting source, std::shared_ptr<const Communicator> world, std::shared_ptr<const Library> chooser)
    : Program(std::move(world), std::move(chooser)), source_(std::move(source)) {
  read_list(source_);
  for (const Turn turn : order_) ++entries_[turn.entry].calls;
}

void Workload::read_list(const Setting& list) {
  if (list.kind != Setting::Kind::List || list.children.empty())
    list.fail("expected a list of steps, such as '- compute: 2ms' and '- {collective: allreduce, size: 8}'");
  for (const Setting& entry : list.children) {
    entry.allow_keys(
        {"name", "repeat", "steps", "compute", "collective", "size", "buffer", "group", "stride", "algorithm", "root"});
    const auto has = [&](std::string_view key) { return entry.find(key) != nullptr ? 1 : 0; };
    if (has("steps") + has("compute") + has("collective") != 1)
      entry.fail("a step has exactly one of 'compute', 'collective' and 'steps'");
    const std::size_t first = order_.size();
    if (const Setting* inner = entry.find("steps")) {
      entry.allow_keys({"repeat", "steps"});
      read_list(*inner);
    } else {
      if (has("compute") != 0) entry.allow_keys({"name", "repeat", "compute"});
      order_.push_back({.entry = entries_.size()});
      entries_.push_back(has("compute") != 0
                             ? WorkloadEntry{.name = "compute", .compute = entry.at("compute").as(parse_time)}
                             : read_collective(entry));
      entry.read("name", entries_.back().name, printable);
    }
    const std::size_t length = order_.size() - first;
    const std::size_t more = has("repeat") != 0 ? length * (entry.at("repeat").as_count(1, most_calls) - 1) : 0;
    if (order_.size() + more > most_calls)
      entry.fail(fmt::format("with its repeats, the workload has more than the limit of {} steps", most_calls));
    for (std::size_t nth = 0; nth < more; ++nth) {
      const Turn turn = order_[first + nth];
      order_.push_back({.entry = turn.entry, .number = std::max(turn.number, static_cast<int>(nth / length) + 1)});
    }
  }
}

WorkloadEntry Workload::read_collective(const Setting& entry) {
  const CollectiveTraits& kind = traits(entry.at("collective").as(parse_collective));
  if (kind.two_ranks || kind.paired)
    entry.at("collective").fail("that is a benchmark of pairs of ranks; for neighbours, use exchange or sendrecv");
  const Grid grid = read_grid(entry, world().size());
  Operation operation{.collective = kind.id, .bytes = read_size(entry, kind, grid.size)};
  if (const Setting* root = entry.find("root")) {
    if (!kind.rooted) root->fail(fmt::format("{} has no root", kind.name));
    operation.root = root->as_count(0, grid.size - 1);
  }
  add_groups(grid);
  WorkloadEntry result{.name = std::string(kind.name), .operation = operation, .grid = grid};
  if (const Setting* name = entry.find("algorithm"); name != nullptr && !same_name(name->as_text(), "auto"))
    result.choice =
        name->as([&](std::string_view text) { return parse_choice(call_of(result, operation).shape, text); });
  if (result.choice && !fits(*result.choice->algorithm, grid.size)) {
    entry.at("algorithm")
        .fail(fmt::format("{} needs {}, and the group has {}", result.choice->algorithm->name,
                          describe(result.choice->algorithm->rank_counts), grid.size));
  }
  try {
    const TimedCall call = call_of(result, operation);
    static_cast<void>(decide(call.choice, call.shape));
  } catch (const InputError& error) {
    entry.fail(error.what());
  }
  return result;
}

}  // namespace collsim
