// How a workload is read.

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "programs/nonblocking.hpp"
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
  if (blocking_form(kind.id) == Collective::Barrier) {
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

/// A count stands for a balanced grid of that many dimensions.
std::shared_ptr<const ProcessGrid> read_process_grid(const Setting& entry, Collective collective, int ranks) {
  const Setting* given = entry.find("grid");
  if (collective != Collective::Halo) {
    for (const std::string_view key : {"grid", "periodic"}) {
      if (const Setting* unused = entry.find(key)) unused->fail("this is only for 'collective: halo'");
    }
    return nullptr;
  }
  ProcessGrid grid;
  if (given != nullptr && given->kind == Setting::Kind::List) {
    if (given->items().size() > ProcessGrid::most_dimensions) given->fail("a grid has at most 3 dimensions");
    std::int64_t product = 1;
    for (const Setting* extent : given->items()) product *= grid.extents.emplace_back(extent->as_count(1, ranks));
    if (product != ranks) {
      given->fail(fmt::format(
          "this grid has {}, and the step runs on {}. For any rank count, give only the number of dimensions",
          counted(product, "rank"), ranks));
    }
  } else {
    grid = ProcessGrid::balanced(
        ranks, given != nullptr ? given->as_count(1, ProcessGrid::most_dimensions) : ProcessGrid::most_dimensions);
  }
  entry.read("periodic", grid.is_periodic, parse_switch);
  return std::make_shared<const ProcessGrid>(std::move(grid));
}

WorkloadEntry read_computation(const Setting& entry) {
  entry.allow_keys({"name", "repeat", "compute", "spread"});
  WorkloadEntry result{.name = "compute", .compute = entry.at("compute").as(parse_time)};
  entry.read("spread", result.spread, parse_fraction);
  if (result.spread > 1) entry.at("spread").fail("a spread is at most 100%");
  return result;
}

}  // namespace

bool Workload::is_random(const Setting& steps) {
  return steps.key == "spread" || std::ranges::any_of(steps.children, is_random);
}

Workload::Workload(Setting source, std::shared_ptr<const Communicator> world, std::shared_ptr<const Library> chooser)
    : Program(std::move(world), std::move(chooser)), source_(std::move(source)) {
  read_list(source_);
  for (const Turn turn : order_) ++entries_[turn.entry].calls;
  require_matching_waits();
  count_buffers();
  const auto has_contexts_of_requests = [](const std::pair<const Grid, Groups>& entry) {
    return 2 * index(entry.second.front()->context()) >= contexts_per_request;
  };
  if (has_nonblocking_calls() && std::ranges::any_of(groups_, has_contexts_of_requests))
    source_.fail("a workload with 'start' has too many different pairs of 'group' and 'stride'");
}

RequestId Workload::add_request(const Setting& name) {
  if (name.as_text().empty()) name.fail("give the call a name, which a later step '{wait: NAME}' repeats");
  add_once(request_names_, name.text);
  if (request_names_.size() > most_requests)
    name.fail(fmt::format("there are more than the limit of {} names; use a name again after its wait", most_requests));
  return static_cast<RequestId>(1 + (std::ranges::find(request_names_, name.text) - request_names_.begin()));
}

WorkloadEntry Workload::read_wait(const Setting& entry) const {
  entry.allow_keys({"name", "repeat", "wait"});
  WorkloadEntry result;
  std::vector<std::string> names;
  for (const Setting* name : entry.at("wait").items()) {
    const auto found = std::ranges::find(request_names_, name->as_text());
    if (found == request_names_.end()) {
      name->fail(
          fmt::format("no earlier step has 'start: {}'. {}", printable(name->text),
                      request_names_.empty() ? "Add that to a collective" : suggest(name->text, request_names_)));
    }
    result.waits_for.push_back(static_cast<RequestId>(1 + (found - request_names_.begin())));
    names.push_back(printable(name->text));
  }
  result.name = "wait for " + join(names, ", ");
  return result;
}

void Workload::require_matching_waits() const {
  std::map<RequestId, const WorkloadEntry*> in_flight;
  const auto name_of = [this](RequestId request) { return quote(request_names_[index(request) - 1]); };
  for (const Turn turn : order_) {
    const WorkloadEntry& entry = entries_[turn.entry];
    if (entry.starts != RequestId::None && !in_flight.emplace(entry.starts, &entry).second)
      throw InputError("{}: {} starts again before a step has waited for it", entry.place, name_of(entry.starts));
    for (const RequestId request : entry.waits_for) {
      if (in_flight.erase(request) == 0)
        throw InputError("{}: {} has been waited for already, and has not started again", entry.place,
                         name_of(request));
    }
  }
  for (const auto& [request, entry] : in_flight)
    throw InputError("{}: no later step waits for {}; add one with that name under 'wait'", entry->place,
                     name_of(request));
}

void Workload::read_list(const Setting& list) {
  if (list.kind != Setting::Kind::List || list.children.empty())
    list.fail("expected a list of steps, such as '- compute: 2ms' and '- {collective: allreduce, size: 8}'");
  for (const Setting& entry : list.children) {
    entry.allow_keys({"name", "repeat", "steps", "compute", "spread", "collective", "size", "buffer", "group", "stride",
                      "algorithm", "root", "grid", "periodic", "start", "wait"});
    const auto has = [&](std::string_view key) { return entry.find(key) != nullptr ? 1 : 0; };
    if (has("steps") + has("compute") + has("collective") + has("wait") != 1)
      entry.fail("a step has exactly one of 'compute', 'collective', 'wait' and 'steps'");
    const std::size_t first = order_.size();
    if (const Setting* inner = entry.find("steps")) {
      entry.allow_keys({"repeat", "steps"});
      read_list(*inner);
    } else {
      order_.push_back({.entry = entries_.size()});
      entries_.push_back(has("compute") != 0 ? read_computation(entry)
                         : has("wait") != 0  ? read_wait(entry)
                                             : read_collective(entry));
      entries_.back().place = entry.place();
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
    entry.at("collective")
        .fail("that is a benchmark of pairs of ranks; for neighbours, use halo, exchange or sendrecv");
  const Grid grid = read_grid(entry, world().size());
  if (const Setting* spread = entry.find("spread")) spread->fail("this is only for 'compute'");
  const Setting* start = entry.find("start");
  // NCCL has only one form of each call, which runs on a stream.
  Operation operation{.collective = start != nullptr && !library->is_nccl() ? nonblocking_form(kind.id) : kind.id,
                      .bytes = read_size(entry, kind, grid.size),
                      .grid = read_process_grid(entry, kind.id, grid.size)};
  if (const Setting* root = entry.find("root")) {
    if (!kind.rooted) root->fail(fmt::format("{} has no root", kind.name));
    operation.root = root->as_count(0, grid.size - 1);
  }
  add_groups(grid);
  WorkloadEntry result{.name = std::string(kind.name), .operation = operation, .grid = grid};
  if (start != nullptr) {
    result.starts = add_request(*start);
    result.name = "start " + printable(start->text);
  }
  if (const Setting* name = entry.find("algorithm"); name != nullptr && !same_name(name->as_text(), "auto"))
    result.choice = name->as([&](std::string_view text) { return parse_choice(call_of(result).shape, text); });
  if (result.choice && !fits(*result.choice->algorithm, grid.size)) {
    entry.at("algorithm")
        .fail(fmt::format("{} needs {}, and the group has {}", result.choice->algorithm->name,
                          describe(result.choice->algorithm->rank_counts), grid.size));
  }
  try {
    const TimedCall call = call_of(result);
    static_cast<void>(decide(call.choice, call.shape));
  } catch (const InputError& error) {
    entry.fail(error.what());
  }
  return result;
}

}  // namespace collsim
