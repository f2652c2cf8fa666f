#include "programs/workload/workload_file.hpp"
#include <map>
#include <numeric>
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "programs/runtime/nonblocking.hpp"
#include "programs/workload/rank_set.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_ranks_listed = 1 << 26;
constexpr std::size_t most_pairs_in_transfers = 1 << 23;

std::string text_of_list(const Setting& list) { return join(mapped(listed(&list), &Setting::text), ","); }

std::string_view kind_of_step(const Setting& step) {
  constexpr std::array<std::string_view, 6> kinds{"compute", "collective", "send", "receive", "wait", "steps"};
  step.allow_keys({"name", "repeat",   "ranks",  "steps",  "compute",     "spread",    "collective",
                   "size", "buffer",   "counts", "group",  "stride",      "algorithm", "root",
                   "grid", "periodic", "edge",   "corner", "send",        "to",        "receive",
                   "from", "start",    "wait",   "along",  "measured_on", "scaling"});
  const auto is_given = [&](std::string_view kind) { return step.find(kind) != nullptr; };
  if (std::ranges::count_if(kinds, is_given) != 1)
    step.fail("a step has exactly one of 'compute', 'collective', 'send', 'receive', 'wait' and 'steps'");
  return *std::ranges::find_if(kinds, is_given);
}

/// A count stands for a balanced grid of that many dimensions.
ProcessGrid read_extents(const Setting* given, int ranks) {
  if (given == nullptr || given->kind != Setting::Kind::List)
    return ProcessGrid::balanced(
        ranks, given != nullptr ? given->as_count(1, ProcessGrid::most_dimensions) : ProcessGrid::most_dimensions);
  if (given->items().size() > ProcessGrid::most_dimensions) given->fail("a grid has at most 3 dimensions");
  ProcessGrid grid;
  std::int64_t product = 1;
  for (const Setting* extent : given->items()) product *= grid.extents.emplace_back(extent->as_count(1, ranks));
  if (product != ranks) {
    given->fail(
        fmt::format("this grid has {}, and the step runs on {}. For any rank count, give only the number of dimensions",
                    counted(product, "rank"), ranks));
  }
  return grid;
}

Grid read_lines_of_grid(const Setting& entry, const Setting& along, int ranks) {
  if (entry.find("group") != nullptr || entry.find("stride") != nullptr)
    along.fail("this gives 'group' and 'stride' already");
  const std::vector<int> extents = read_extents(entry.find("grid"), ranks).extents;
  const std::size_t dimension =
      along.as([](std::string_view name) { return find_name(name, {"x", "y", "z"}, "dimension"); });
  if (dimension >= extents.size())
    along.fail(fmt::format("the grid has only {}", counted(std::ssize(extents), "dimension")));
  return {.size = extents[dimension],
          .stride = std::reduce(extents.begin(), extents.begin() + static_cast<std::ptrdiff_t>(dimension), 1,
                                std::multiplies<>())};
}

Grid read_grid(const Setting& entry, int ranks) {
  if (const Setting* along = entry.find("along")) return read_lines_of_grid(entry, *along, ranks);
  Grid grid;
  if (const Setting* stride = entry.find("stride")) grid.stride = stride->as_count(1, max_ranks);
  const Setting* size = entry.find("group");
  grid.size = size != nullptr ? size->as_count(1, max_ranks) : std::max(1, ranks / grid.stride);
  const std::int64_t block = std::int64_t{grid.stride} * (size != nullptr ? grid.size : 1);
  if (ranks % block != 0)
    entry.fail(fmt::format("these groups need a multiple of {} ranks, and the step runs on {}", block, ranks));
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

std::shared_ptr<const ProcessGrid> read_process_grid(const Setting& entry, const Operation& operation, int ranks) {
  const Setting* along = entry.find("along");
  if (operation.collective != Collective::Halo) {
    for (const std::string_view key : {"grid", "periodic", "edge", "corner"}) {
      if (const Setting* unused = entry.find(key); unused != nullptr && (key != "grid" || along == nullptr))
        unused->fail(key == "grid" ? "this is only for 'collective: halo', or with 'along'"
                                   : "this is only for 'collective: halo'");
    }
    return nullptr;
  }
  if (along != nullptr) along->fail("a halo goes along all dimensions; for one, use 'collective: exchange'");
  ProcessGrid grid = read_extents(entry.find("grid"), ranks);
  entry.read("periodic", grid.is_periodic, parse_switch);
  const auto read_boundary = [&](std::string_view key, int least_dimensions, std::optional<Bytes>& size) {
    entry.read(key, size, parse_size);
    if (size && std::ssize(grid.extents) < least_dimensions)
      entry.at(key).fail(fmt::format("this needs a grid of {} dimensions", least_dimensions));
    if (size > operation.bytes) entry.at(key).fail("this cannot be larger than a face, which 'size' gives");
  };
  read_boundary("edge", 3, grid.edge);
  read_boundary("corner", 2, grid.corner);
  return std::make_shared<const ProcessGrid>(std::move(grid));
}

void read_computation(const Setting& step, int ranks, WorkloadEntry& entry) {
  step.allow_keys({"name", "repeat", "ranks", "compute", "spread"});
  entry.name = "compute";
  for (const Setting& time : listed(&step.at("compute"))) entry.compute.push_back(time.as(parse_time));
  if (entry.compute.size() > 1 && std::ssize(entry.compute) != ranks)
    step.at("compute").fail(fmt::format("expected one time, or one for each of the step's {}", counted(ranks, "rank")));
  entry.longest_compute = std::ranges::max(entry.compute);
  step.read("spread", entry.spread, parse_fraction);
  if (entry.spread > 1) step.at("spread").fail("a spread is at most 100%");
}

bool has_all_ranks_of(const WorkloadEntry& entry, const WorkloadEntry& other) {
  return !entry.ranks || entry.ranks == other.ranks ||
         (other.ranks && std::ranges::includes(*entry.ranks, *other.ranks));
}

void require_matching_waits(const WorkloadScript& script) {
  std::map<RequestId, const WorkloadEntry*> in_flight;
  const auto name_of = [&](RequestId request) { return quote(script.request_names[index(request) - 1]); };
  for (const WorkloadTurn turn : script.order) {
    const WorkloadEntry& entry = script.entries[turn.entry];
    if (entry.starts != RequestId::None && !in_flight.emplace(entry.starts, &entry).second)
      throw InputError("{}: {} starts again before a step has waited for it", entry.place, name_of(entry.starts));
    for (const RequestId request : entry.waits_for) {
      if (!in_flight.contains(request))
        throw InputError("{}: {} has been waited for already, and has not started again", entry.place,
                         name_of(request));
      if (!has_all_ranks_of(entry, *in_flight.extract(request).mapped()))
        throw InputError("{}: every rank that starts {} must wait for it here", entry.place, name_of(request));
    }
  }
  for (const auto& [request, entry] : in_flight)
    throw InputError("{}: no later step waits for {}; add one with that name under 'wait'", entry->place,
                     name_of(request));
}

struct Balance {
  int sent = 0;
  int received = 0;
  const WorkloadEntry* first = nullptr;
};
/// By sender, receiver and size.
using Balances = std::map<std::tuple<int, int, Bytes>, Balance>;

void add_transfers(const WorkloadEntry& entry, int ranks, Balances& balances) {
  if (!entry.transfer || !entry.operation) return;
  const bool is_send = entry.transfer->is_send;
  for (int nth = 0; nth < (entry.ranks ? std::ssize(*entry.ranks) : ranks); ++nth) {
    const int rank = entry.ranks ? (*entry.ranks)[nth] : nth;
    for (const int peer : entry.transfer->peers_of(rank, ranks)) {
      const auto [from, to] = is_send ? std::pair(rank, peer) : std::pair(peer, rank);
      Balance& balance =
          balances.try_emplace({from, to, entry.operation->bytes}, Balance{.first = &entry}).first->second;
      (is_send ? balance.sent : balance.received) += entry.calls;
    }
    if (balances.size() > most_pairs_in_transfers)
      throw InputError("{}: the sends and receives join more than the limit of {} pairs of ranks; use a collective",
                       entry.place, most_pairs_in_transfers);
  }
}

/// Between any two ranks, as many messages of each size must be received as are sent.
void require_matching_transfers(const WorkloadScript& script, int ranks) {
  Balances balances;
  for (const WorkloadEntry& entry : script.entries) add_transfers(entry, ranks, balances);
  for (const auto& [message, balance] : balances) {
    const auto [from, to, size] = message;
    if (balance.sent != balance.received) {
      throw InputError("{}: rank {} sends {} of {} to rank {}, which receives {} of that size from it{}",
                       balance.first->place, from, counted(balance.sent, "message"), format_size(size), to,
                       balance.received, balance.sent < balance.received ? ". That is a deadlock" : "");
    }
  }
}

class WorkloadReader {
 public:
  WorkloadReader(int ranks, const Library& library) : ranks_(ranks), library_(library) {}

  WorkloadScript read(const Setting& steps) {
    read_list(steps, {});
    for (const WorkloadTurn turn : script_.order) ++script_.entries[turn.entry].calls;
    require_matching_waits(script_);
    require_matching_transfers(script_, ranks_);
    return std::move(script_);
  }

 private:
  using Ranks = std::shared_ptr<const std::vector<int>>;

  /// Steps that name the same ranks share one list.
  Ranks read_ranks(const Setting& given, const Ranks& within) {
    const std::string text = text_of_list(given);
    Ranks& known = rank_sets_[{text, within}];
    if (known) return known;
    std::vector<int> ranks = given.blame([&] { return parse_rank_set(text, ranks_); });
    if (within) std::erase_if(ranks, [&](int rank) { return !std::ranges::binary_search(*within, rank); });
    if (ranks.empty())
      given.fail(within ? "none of these is among the ranks of the steps around it"
                        : "the job has none of these ranks");
    ranks_listed_ += ranks.size();
    if (ranks_listed_ > most_ranks_listed)
      given.fail(
          fmt::format("the steps' different lists have more than the limit of {} ranks in all", most_ranks_listed));
    return known = std::make_shared<const std::vector<int>>(std::move(ranks));
  }

  void read_start(const Setting& step, WorkloadEntry& entry) {
    const Setting* name = step.find("start");
    if (name == nullptr) return;
    std::vector<std::string>& names = script_.request_names;
    if (name->kind != Setting::Kind::Text || name->text.empty())
      name->fail("give the call a name, which a later step '{wait: NAME}' repeats");
    add_once(names, name->text);
    if (names.size() > most_requests)
      name->fail(
          fmt::format("there are more than the limit of {} names; use a name again after its wait", most_requests));
    entry.starts = static_cast<RequestId>(1 + index_of(names, name->text));
    entry.name = "start " + printable(name->text);
  }

  void read_wait(const Setting& step, WorkloadEntry& entry) const {
    step.allow_keys({"name", "repeat", "ranks", "wait"});
    const std::vector<std::string>& known = script_.request_names;
    for (const Setting* name : step.at("wait").items()) {
      const auto found = std::ranges::find(known, name->as_text());
      if (found == known.end()) {
        name->fail(fmt::format("no earlier step has 'start: {}'. {}", printable(name->text),
                               known.empty() ? "Add that to a collective" : suggest(name->text, known)));
      }
      entry.waits_for.push_back(static_cast<RequestId>(1 + (found - known.begin())));
    }
    entry.name = "wait for " + printable(join(step.texts_at("wait"), ", "));
  }

  void read_transfer(const Setting& step, bool is_send, WorkloadEntry& entry) {
    entry.name = is_send ? "send" : "receive";
    const std::string peer_key = is_send ? "to" : "from";
    step.allow_keys({"name", "repeat", "ranks", entry.name, peer_key, "periodic", "start"});
    const Bytes size = step.at(entry.name).as(parse_size);
    const std::size_t nth_size = transfer_sizes_.try_emplace(size, transfer_sizes_.size()).first->second;
    Transfer transfer{.is_send = is_send, .context = context_of_transfers(nth_size)};
    const Setting& peers = step.at(peer_key);
    if (peers.text.starts_with('+') || peers.text.starts_with('-')) {
      const int distance = peers.as([](std::string_view text) { return parse_count(text.substr(1), 1, max_ranks); });
      transfer.offset = peers.text.starts_with('+') ? distance : -distance;
      step.read("periodic", transfer.is_periodic, parse_switch);
    } else {
      if (const Setting* periodic = step.find("periodic")) periodic->fail("this is only for a distance, such as +1");
      transfer.peers = read_ranks(peers, nullptr);
    }
    entry.transfer = transfer;
    entry.operation = {.collective = Collective::Sendrecv, .bytes = size};
    entry.grid.size = ranks_;
  }

  void read_collective(const Setting& step, int ranks, WorkloadEntry& entry) const {
    if (const Setting* spread = step.find("spread")) spread->fail("this is only for 'compute'");
    step.allow_keys({"name", "repeat", "ranks", "collective", "size", "buffer", "counts", "group", "stride",
                     "algorithm", "root", "grid", "periodic", "edge", "corner", "start", "along"});
    const CollectiveTraits& kind = traits(step.at("collective").as(parse_collective));
    if (kind.two_ranks || kind.paired)
      step.at("collective")
          .fail("that is a benchmark of pairs of ranks; for neighbours, use halo, exchange or sendrecv");
    entry.name = kind.name;
    entry.grid = read_grid(step, ranks);
    // A library without non-blocking forms runs every call on a stream.
    const bool is_started = step.find("start") != nullptr && library_.covers(nonblocking_form(kind.id));
    Operation operation{.collective = is_started ? nonblocking_form(kind.id) : kind.id};
    if (const Setting* counts = step.find("counts")) {
      if (step.find("size") != nullptr || step.find("buffer") != nullptr) counts->fail("this gives the sizes already");
      operation.counts = read_counts(*counts, {kind.id});
      if (operation.counts->ranks() != entry.grid.size)
        counts->fail(
            fmt::format("there are {} sizes for a group of {} ranks", operation.counts->ranks(), entry.grid.size));
    }
    operation.bytes = operation.counts ? operation.counts->mean() : read_size(step, kind, entry.grid.size);
    operation.grid = read_process_grid(step, operation, entry.grid.size);
    if (const Setting* root = step.find("root")) {
      if (!kind.rooted) root->fail(fmt::format("{} has no root", kind.name));
      operation.root = root->as_count(0, entry.grid.size - 1);
    }
    entry.operation = operation;
    if (const Setting* name = step.find("algorithm"); name != nullptr && !same_name(name->as_text(), "auto"))
      entry.algorithm = *name;
  }

  void read_entry(const Setting& step, std::string_view kind, WorkloadEntry entry) {
    const int ranks = entry.ranks ? static_cast<int>(entry.ranks->size()) : ranks_;
    if (kind == "compute") read_computation(step, ranks, entry);
    if (kind == "collective") read_collective(step, ranks, entry);
    if (kind == "send" || kind == "receive") read_transfer(step, kind == "send", entry);
    if (kind == "wait") read_wait(step, entry);
    read_start(step, entry);
    entry.place = step.place();
    step.read("name", entry.name, printable);
    script_.order.push_back({.entry = script_.entries.size()});
    script_.entries.push_back(std::move(entry));
  }

  /// `outer` has only the ranks of the steps around the list.
  void read_list(const Setting& list, const WorkloadEntry& outer) {
    if (list.kind != Setting::Kind::List || list.children.empty())
      list.fail("expected a list of steps, such as '- compute: 2ms' and '- {collective: allreduce, size: 8}'");
    std::vector<WorkloadTurn>& order = script_.order;
    for (const Setting& step : list.children) {
      const std::string_view kind = kind_of_step(step);
      WorkloadEntry entry = outer;
      if (const Setting* ranks = step.find("ranks")) {
        entry.ranks = read_ranks(*ranks, outer.ranks);
        entry.ranks_text = printable(text_of_list(*ranks)) + (outer.ranks ? " of " + outer.ranks_text : "");
        if (std::ssize(*entry.ranks) == ranks_) entry = outer;
      }
      const std::size_t first = order.size();
      if (kind == "steps") {
        step.allow_keys({"repeat", "ranks", "steps", "measured_on", "scaling"});
        read_list(scaled_steps(step, entry.ranks ? static_cast<int>(entry.ranks->size()) : ranks_), entry);
      } else {
        read_entry(step, kind, std::move(entry));
      }
      const std::size_t length = order.size() - first;
      const Setting* repeat = step.find("repeat");
      const std::size_t more = repeat != nullptr ? length * (repeat->as_count(1, most_workload_steps) - 1) : 0;
      if (order.size() + more > most_workload_steps)
        step.fail(
            fmt::format("with its repeats, the workload has more than the limit of {} steps", most_workload_steps));
      for (std::size_t nth = 0; nth < more; ++nth) {
        const WorkloadTurn turn = order[first + nth];
        order.push_back({.entry = turn.entry, .number = std::max(turn.number, static_cast<int>(nth / length) + 1)});
      }
    }
  }

  int ranks_;
  const Library& library_;
  WorkloadScript script_;
  std::map<std::pair<std::string, Ranks>, Ranks> rank_sets_;
  std::size_t ranks_listed_ = 0;
  std::map<Bytes, std::size_t> transfer_sizes_;
};

}  // namespace

std::optional<int> WorkloadEntry::position_of(int rank) const {
  if (!ranks) return rank;
  const auto found = std::ranges::lower_bound(*ranks, rank);
  return found != ranks->end() && *found == rank ? std::optional(static_cast<int>(found - ranks->begin()))
                                                 : std::nullopt;
}

WorkloadScript read_workload(const Setting& steps, int ranks, const Library& library) {
  return WorkloadReader(ranks, library).read(steps);
}

bool has_random_steps(const Setting& steps) {
  return steps.key == "spread" || std::ranges::any_of(steps.children, has_random_steps);
}

}  // namespace collsim
