#include <algorithm>
#include <cmath>

#include "analysis/findings/rules.hpp"
#include "analysis/findings/trial.hpp"
#include "analysis/validate/setup.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

/// A link's bandwidth follows from its datasheet, so it is judged more tightly than by the range.
constexpr double suspect_link = 1.2;
constexpr double faulty_link = 1.6;
/// What one core copies differs more between nodes than a link does.
constexpr double suspect_shared_memory = 1.3;
/// No known fabric is slower than the first two, and no TCP is faster than the last.
constexpr Rate slowest_known_fabric{2.4e9};
constexpr Seconds slowest_known_latency = 4.5 * microsecond;
constexpr Rate fastest_tcp{5e9};
constexpr double slow_on_any_node = 3;
constexpr double slow_gpu_latency = 6;
constexpr double same_rate_within = 1.18;
constexpr Bytes largest_short_message{256};
constexpr Bytes smallest_long_message = 256 * KiB;
/// The kernel's network stack takes at least this long for a message, and this many times InfiniBand's time.
constexpr Seconds least_tcp_latency = 8 * microsecond;
constexpr double least_tcp_slowdown = 6;
/// No InfiniBand link is this slow, but gigabit Ethernet is.
constexpr Rate slowest_infiniband{0.15e9};
/// A scheduler's time slice is at least this long, and far longer than any call of small messages.
constexpr Seconds least_time_slice = 300 * microsecond;
constexpr double least_time_slice_slowdown = 100;

/// What a table shows at its two ends. Each is the row that is least slow there, so one disturbed row means nothing.
struct CurveEnds {
  std::vector<const ComparedRow*> rows;
  const ComparedRow* small = nullptr;
  const ComparedRow* large = nullptr;

  explicit CurveEnds(const ComparedTable& table) : rows(timed_rows(table)) {
    // A stream hides the latency.
    const Bytes smallest_long = table.is_stream() ? 64 * KiB : smallest_long_message;
    const auto keep_faster = [](const ComparedRow*& kept, const ComparedRow* row) {
      if (kept == nullptr || row->slowdown() < kept->slowdown()) kept = row;
    };
    for (const ComparedRow* row : rows) {
      if (row->bytes() <= largest_short_message) keep_faster(small, row);
      // Smaller messages depend on the protocol too.
      if (row->bytes() >= std::clamp(rows.back()->bytes(), smallest_long, MiB)) keep_faster(large, row);
    }
    if (large == nullptr || table.node_count() <= 1) return;
    // A link that a smaller size fills is sound, whatever happens to the largest.
    for (const ComparedRow* row : rows) {
      if (row->bytes() >= smallest_long &&
          row->bytes() / row->simulated_time() / row->slowdown() > faulty_link * reached_rate())
        large = row;
    }
  }

  [[nodiscard]] double latency_slowdown() const { return small != nullptr ? small->slowdown() : 0; }
  [[nodiscard]] double bandwidth_slowdown() const { return large != nullptr ? large->slowdown() : 0; }
  [[nodiscard]] Rate expected_rate() const { return large->bytes() / large->simulated_time(); }
  [[nodiscard]] Rate reached_rate() const { return expected_rate() / large->slowdown(); }
};

class PairFaults {
 public:
  explicit PairFaults(const Examination& examination)
      : examination_(examination), table_(examination.compared()), ends_(table_), title_(table_.title()) {}

  [[nodiscard]] bool is_inside_node() const { return table_.node_count() == 1; }
  /// A pair that is too quick for the network that it was put on says nothing about either.
  [[nodiscard]] bool is_misplaced() const { return !is_inside_node() && is_too_quick(); }
  [[nodiscard]] bool is_placed_by_output() const {
    const RunInfo& run = *table_.table.run;
    return run.ranks_per_node && !run.is_placed_by_command && !run.is_placed_by_user;
  }
  [[nodiscard]] bool is_too_quick() const {
    return !is_placed_by_output() && is_too_quick_for_network(table_, table_.platform());
  }

  [[nodiscard]] std::string latency_evidence() const {
    return fmt::format("A message of {} takes {}, where {} is expected.", format_size(ends_.small->bytes()),
                       measured_text(*ends_.small), format_time(ends_.small->simulated_time()));
  }
  [[nodiscard]] std::string bandwidth_evidence() const {
    return fmt::format("Large messages reach at most {}, where {} is expected.", format_rate(ends_.reached_rate()),
                       format_rate(ends_.expected_rate()));
  }
  [[nodiscard]] std::string both_evidence() const {
    return std::string(trim((ends_.small != nullptr ? latency_evidence() : "") + " " +
                            (ends_.large != nullptr ? bandwidth_evidence() : "")));
  }
  [[nodiscard]] double worst_slowdown() const { return std::max(ends_.latency_slowdown(), ends_.bandwidth_slowdown()); }

  /// Gives a platform's network the latency and the bandwidth that this table has.
  [[nodiscard]] Damage as_measured(bool has_latency, bool has_bandwidth) const {
    const bool knows_latency = has_latency && ends_.small != nullptr;
    const Seconds more = knows_latency ? ends_.small->simulated_time() * (ends_.small->slowdown() - 1) : Seconds(0);
    const Rate rate = has_bandwidth && ends_.large != nullptr ? ends_.reached_rate() : unlimited;
    return [more, rate](Platform& platform) {
      platform.inter_node.smallest.latency += more;
      platform.node.adapter_bandwidth = std::min(platform.node.adapter_bandwidth, rate);
    };
  }

  void check_time_slices() const {
    const std::vector<const ComparedRow*>& rows = ends_.rows;
    const ComparedRow* row = ends_.small != nullptr || rows.empty() ? ends_.small : rows.front();
    if (row == nullptr || row->slowdown() < least_time_slice_slowdown ||
        row->measured_time() < (table_.is_stream() ? least_time_slice / 10.0 : least_time_slice))
      return;
    // Bytes on a slow wire take longer the more there are, and a wait for the core does not.
    const auto is_larger = [&](const ComparedRow* other) { return other->bytes() >= 4 * row->bytes(); };
    const auto larger = std::ranges::find_if(rows, is_larger);
    if (ends_.small == nullptr && (larger == rows.end() || (*larger)->slowdown() > row->slowdown() ||
                                   (*larger)->measured_time() > 2.0 * row->time()))
      return;
    examination_.report_whole(
        {.kind = "shared-core",
         .summary = fmt::format("ranks share a core: {} takes {} even at {}", title_, measured_text(*row),
                                format_size(row->bytes())),
         .evidence = fmt::format("At {} it takes {}, where {} is expected. Such a constant time is the scheduler's "
                                 "time slice: a rank polls while its peer waits for the same core.",
                                 format_size(row->bytes()), measured_text(*row), format_time(row->simulated_time())),
         .factor = row->slowdown()});
  }

  void check_gpu_buffers() const {
    if (!table_.table.run->uses_gpu_buffers) return;
    const bool lacks_bandwidth = ends_.large != nullptr && ends_.bandwidth_slowdown() > ends_.large->highest_slowdown();
    const bool lacks_latency = !table_.is_stream() && ends_.latency_slowdown() > slow_gpu_latency;
    const double slowdown = lacks_bandwidth ? ends_.bandwidth_slowdown() : worst_slowdown();
    examination_.report_whole(
        {.kind = "gpu-buffers",
         .severity = lacks_bandwidth || lacks_latency ? Severity::Warning : Severity::Note,
         .summary = fmt::format("{} ran on GPU buffers, {:.1f}x slower than expected of host memory", title_, slowdown),
         .evidence =
             fmt::format("The buffers were in GPU memory, but the simulation assumes host memory. {} Without GPUDirect "
                         "RDMA, each message is copied through the host, so this does not test the link.",
                         table_.table.is_one_pair() ? both_evidence() : ""),
         .factor = slowdown,
         .holds_anywhere = lacks_latency || (lacks_bandwidth && ends_.reached_rate() < slowest_known_fabric)});
  }

  void check_placement() const {
    const Platform& platform = table_.platform();
    if (is_placed_by_output() || (!is_too_quick() && !is_inside_node())) return;
    std::vector<std::string> evidence;
    if (is_too_quick())
      evidence.push_back(fmt::format("its shortest time is well under the {} that {} needs through one switch",
                                     format_time(nearest_network_latency(platform)), platform.name));
    if (is_inside_node()) {
      evidence.push_back(
          fmt::format("it uses ranks 0 and 1, which share a node at {} per node{}",
                      counted(table_.setup.layout.ranks_per_node, "rank"),
                      table_.table.waiting > 0 ? fmt::format(", while {} others wait", table_.table.waiting) : ""));
    }
    examination_.report_whole(
        {.kind = "intra-node",
         .severity = is_misplaced() ? Severity::Unknown : Severity::Note,
         .summary = fmt::format("{} is too quick to have crossed the network, which was therefore not tested", title_),
         .evidence = fmt::format(
             "{} {} inside one node, so it measured shared memory and not the network: {}.", table_.table.benchmark,
             is_too_quick() || table_.setup.layout_is_known ? "ran" : "probably ran", join(evidence, "; and "))});
  }

  void check_tcp() const {
    // Where the ranks were is often a guess.
    if ((is_inside_node() && table_.setup.layout_is_known) || is_misplaced()) return;
    const std::vector<const ComparedRow*>& rows = ends_.rows;
    const ComparedRow* small =
        ends_.small == nullptr && !rows.empty() && rows.front()->bytes() <= 4 * KiB ? rows.front() : ends_.small;
    const bool has_its_latency = small != nullptr && small->slowdown() > least_tcp_slowdown &&
                                 (table_.is_stream() || small->measured_time() > least_tcp_latency);
    const double slowdown = std::max(worst_slowdown(), has_its_latency ? small->slowdown() : 0);
    const bool is_ethernet =
        ends_.large != nullptr && ends_.reached_rate() < slowest_infiniband && ends_.bandwidth_slowdown() > faulty_link;
    const std::string& provider = table_.table.clues.provider;
    // A log may name a provider that it did not use for its messages.
    const bool is_named = (provider.starts_with("tcp") || provider.starts_with("sockets")) && slowdown > suspect_link;
    // TCP does not fill the link either, unless the link was guessed from its rate.
    const bool fills_link = ends_.large != nullptr && ends_.bandwidth_slowdown() < suspect_link;
    if (table_.table.is_below_mpi() || rows.empty() || (is_inside_node() && !has_its_latency) ||
        (!is_ethernet && !is_named && (!has_its_latency || fills_link)))
      return;
    examination_.report_whole(
        {.kind = "tcp",
         .summary = fmt::format("MPI is not using InfiniBand: {} is up to {:.0f}x slower than expected, as over TCP",
                                title_, slowdown),
         .evidence = fmt::format("{} That is what TCP gives, {}.{}", both_evidence(),
                                 is_ethernet ? "over gigabit Ethernet" : "over IPoIB or Ethernet",
                                 is_named ? fmt::format(" The log names the provider {}.", provider)
                                 : examination_.inquiry().hardware.is_guess && !is_ethernet
                                     ? " So does EFA; if that is your fabric, give --hardware EFA."
                                     : ""),
         .candidates = {"MPI running over TCP"},
         .factor = slowdown,
         .holds_anywhere = is_named || ends_.large == nullptr || ends_.reached_rate() < fastest_tcp},
        as_measured(true, true));
  }

  [[nodiscard]] bool fits_one_rail() const {
    if (table_.machine().most_rails() == 1) return false;
    if (table_.platform().fabric.topology == Topology::Imported)
      return std::abs(std::log(ends_.bandwidth_slowdown() / table_.machine().most_rails())) <
             std::log(same_rate_within);
    const FaultTrial trial({&table_}, examination_.simulation(), FaultTrial::Rows::Largest);
    return trial.misfits(with_damage([](Platform& platform) { platform.fabric.adapters_per_node = 1; })).front() <
           std::log(same_rate_within);
  }

  /// The hardware that would give the rate that large messages reach.
  [[nodiscard]] std::vector<std::string> hardware_at(Rate reached) const {
    const Platform& platform = table_.platform();
    const std::string& link = platform.fabric.link.name();
    const double whole = platform.fabric.link.rate().value() / 1e9 * platform.node.adapter_efficiency;
    // What large messages reach through each, in GB/s.
    const std::vector<std::pair<std::string, double>> known{
        {fmt::format("the {} link on half of its lanes", link), whole / 2},
        {fmt::format("the {} link on one lane of four", link), whole / 4},
        {"an SDR link", 0.95},
        {"a DDR link", 1.8},
        {"a QDR link", 3.7},
        {"an FDR10 link", 4.7},
        {"an FDR link", 6.2},
        {"an EDR or HDR100 link", 12},
        {"an HDR link", 24},
        {"a PCIe 2 x4 or PCIe 1 x8 slot", 1.6},
        {"a PCIe 2 x8 or PCIe 3 x4 slot", 3.2},
        {"a PCIe 3 x8 slot", 6.4},
        {"a PCIe 3 x16 or PCIe 4 x8 slot", 12.5},
        {"a PCIe 4 x16 slot", 25}};
    std::vector<std::string> names;
    for (const auto& [name, rate] : known) {
      if (rate < whole / suspect_link && std::abs(std::log(rate * 1e9 / reached.value())) < std::log(same_rate_within))
        names.push_back(name);
    }
    return names;
  }

  void check_link() const {
    const double slowdown = ends_.bandwidth_slowdown();
    if (is_misplaced() || slowdown < suspect_link) return;
    const Platform& platform = table_.platform();
    const bool is_plain_rate = contains(platform.fabric.link.name(), "/s");
    Symptom symptom{.kind = "slow-link",
                    .severity = slowdown > faulty_link ? Severity::Fault : Severity::Warning,
                    .summary = fmt::format("{} reaches {}, {:.1f}x slower than expected of {}", title_,
                                           format_rate(ends_.reached_rate()), slowdown,
                                           is_plain_rate ? platform.name : platform.fabric.link.name()),
                    .candidates = hardware_at(ends_.reached_rate()),
                    .factor = slowdown,
                    .holds_anywhere = ends_.reached_rate() < slowest_known_fabric};
    if (fits_one_rail()) {
      symptom.kind = "one-rail";
      symptom.summary = fmt::format("{} reaches {}, which is what one of a node's adapters gives", title_,
                                    format_rate(ends_.reached_rate()));
      symptom.candidates = {"one rail, with the others down or unused"};
    } else if (table_.table.is_below_mpi()) {
      symptom.advice =
          "Check the link's rate and width with ibstat, and the slot with lspci -vv (LnkSta), on both nodes.";
      symptom.command = "ibstat; lspci -vv -d 15b3: | grep LnkSta";
      symptom.candidates.emplace_back("a core or memory far from the adapter");
    } else {
      symptom.candidates.emplace_back("a slower provider or protocol of the MPI library");
    }
    symptom.evidence =
        (has_slow_latency() ? both_evidence() : bandwidth_evidence()) + " " + describe_candidates(symptom.candidates);
    examination_.report(std::move(symptom), std::min(MiB, ends_.large->bytes()), table_.rows.back().bytes(),
                        as_measured(has_slow_latency(), true));
  }

  void check_shared_memory() const {
    const double slowdown = ends_.bandwidth_slowdown();
    // A stream inside a node stays in the caches, or does not, by the library.
    if (table_.is_stream() || ends_.large == nullptr ||
        slowdown < (examination_.inquiry().hardware.is_guess ? ends_.large->highest_slowdown() : suspect_shared_memory))
      return;
    const std::vector<std::string> candidates{"two copies in place of one, without CMA, XPMEM or KNEM",
                                              "ranks that are not bound, or on two sockets", "slow or missing memory"};
    examination_.report({.kind = "slow-shared-memory",
                         .severity = slowdown > faulty_link ? Severity::Fault : Severity::Warning,
                         .summary = fmt::format("inside a node, {} reaches {}, {:.1f}x slower than expected", title_,
                                                format_rate(ends_.reached_rate()), slowdown),
                         .evidence = bandwidth_evidence() + " " + describe_candidates(candidates),
                         .candidates = candidates,
                         .factor = slowdown,
                         .holds_anywhere = slowdown > slow_on_any_node},
                        std::min(MiB, ends_.large->bytes()), table_.rows.back().bytes());
  }

  /// The time between the messages of a stream differs more between libraries than a latency does.
  [[nodiscard]] bool has_slow_latency() const {
    constexpr double virtual_machine = 1.15;
    return ends_.small != nullptr &&
           ends_.latency_slowdown() > ends_.small->highest_slowdown() * (table_.is_stream() ? 2 : virtual_machine);
  }

  void check_latency() const {
    if (!has_slow_latency()) return;
    const double slowdown = ends_.latency_slowdown();
    const bool uses_network = !is_inside_node();
    const std::vector<std::string> candidates{
        "cores that sleep or run at a low clock",
        uses_network ? "ranks that are not bound, or far from the adapter"
                     : "ranks that are not bound, or on two sockets",
        uses_network ? "more switches on the route than the platform has" : "ranks on two nodes after all"};
    const Seconds limit = slowest_known_latency * (table_.table.times_round_trips() ? 2.0 : 1.0);
    examination_.report({.kind = "slow-latency",
                         .summary = fmt::format("short messages of {} take {}, {:.1f}x slower than expected", title_,
                                                measured_text(*ends_.small), slowdown),
                         .evidence = latency_evidence() + " " + describe_candidates(candidates),
                         .command = uses_network ? "" : "cpupower frequency-info; cpupower idle-info",
                         .candidates = candidates,
                         .factor = slowdown,
                         // Beyond TCP's latency, a link that is filled may be a cloud's.
                         .holds_anywhere = ends_.small->measured_time() > limit &&
                                           ends_.small->measured_time() < least_tcp_latency + limit},
                        table_.rows.front().bytes(), std::min(largest_short_message, table_.rows.back().bytes()),
                        uses_network ? as_measured(true, false) : Damage());
  }

 private:
  const Examination& examination_;
  const ComparedTable& table_;
  CurveEnds ends_;
  std::string title_;
};

}  // namespace

void test_time_slices(const Examination& examination) {
  if (!examination.compared().table.checks_results) PairFaults(examination).check_time_slices();
}

void test_gpu_buffers(const Examination& examination) { PairFaults(examination).check_gpu_buffers(); }

void test_placement(const Examination& examination) { PairFaults(examination).check_placement(); }

void test_tcp(const Examination& examination) { PairFaults(examination).check_tcp(); }

void test_bandwidth(const Examination& examination) {
  const PairFaults pair(examination);
  if (pair.is_inside_node()) return pair.check_shared_memory();
  pair.check_link();
}

void test_latency(const Examination& examination) { PairFaults(examination).check_latency(); }

}  // namespace collsim
