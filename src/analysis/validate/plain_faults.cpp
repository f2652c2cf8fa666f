#include <algorithm>
#include <cmath>

#include "analysis/validate/candidate_faults.hpp"
#include "analysis/validate/diagnosis.hpp"
#include "analysis/validate/setup.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

/// A link's bandwidth follows from its datasheet, so it is judged more tightly than by the range.
constexpr double suspect_link = 1.2;
constexpr double faulty_link = 1.6;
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
  const ComparedRow* small = nullptr;
  const ComparedRow* large = nullptr;

  explicit CurveEnds(const ComparedTable& table) {
    const std::vector<const ComparedRow*> rows = timed_rows(table);
    const auto keep_faster = [](const ComparedRow*& kept, const ComparedRow* row) {
      if (kept == nullptr || row->slowdown() < kept->slowdown()) kept = row;
    };
    for (const ComparedRow* row : rows) {
      if (row->bytes() <= largest_short_message) keep_faster(small, row);
      // Smaller messages depend on the protocol too.
      if (row->bytes() >= std::clamp(rows.back()->bytes(), smallest_long_message, MiB)) keep_faster(large, row);
    }
  }

  [[nodiscard]] double latency_slowdown() const { return small != nullptr ? small->slowdown() : 0; }
  [[nodiscard]] double bandwidth_slowdown() const { return large != nullptr ? large->slowdown() : 0; }
  [[nodiscard]] Rate expected_rate() const { return large->bytes() / large->simulated_time(); }
  [[nodiscard]] Rate reached_rate() const { return expected_rate() / large->slowdown(); }
};

class PlainFaults {
 public:
  PlainFaults(const Examination& examination, const SimulationOptions& options)
      : examination_(examination),
        table_(examination.compared()),
        options_(options),
        ends_(table_),
        title_(table_.title()) {}

  [[nodiscard]] bool check() const {
    if (check_time_slices() || check_gpu_buffers()) return true;
    if (!table_.table.is_one_pair()) return false;
    const bool is_inside_node = check_placement();
    // A pair that is too quick for the network that it was put on says nothing about either.
    if (is_inside_node && table_.machine().placement().node_count() > 1) return false;
    if (!is_inside_node && check_tcp()) return true;
    const bool lacks_bandwidth = is_inside_node ? check_shared_memory() : check_link();
    return check_latency() || lacks_bandwidth;
  }

 private:
  [[nodiscard]] bool streams() const { return traits(table_.setup.collective).time_divisor == osu_window; }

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

  [[nodiscard]] bool check_time_slices() const {
    const std::vector<const ComparedRow*> rows = timed_rows(table_);
    const ComparedRow* row = ends_.small != nullptr || rows.empty() ? ends_.small : rows.front();
    if (row == nullptr || row->slowdown() < least_time_slice_slowdown ||
        row->measured_time() < (streams() ? least_time_slice / 10.0 : least_time_slice))
      return false;
    // Bytes on a slow wire take longer the more there are, and a wait for the core does not.
    const auto is_larger = [&](const ComparedRow* other) { return other->bytes() >= 4 * row->bytes(); };
    const auto larger = std::ranges::find_if(rows, is_larger);
    if (ends_.small == nullptr && (larger == rows.end() || (*larger)->slowdown() > row->slowdown() ||
                                   (*larger)->measured_time() > 2.0 * row->measured_time().value_or(Seconds(0))))
      return false;
    examination_.report_whole(
        {.kind = "shared-core",
         .severity = Severity::Fault,
         .summary = fmt::format("ranks share a core: {} takes {} even at {}", title_, measured_text(*row),
                                format_size(row->bytes())),
         .evidence = fmt::format("At {} it takes {}, where {} is expected. Such a constant time is the scheduler's "
                                 "time slice: a rank polls while its peer waits for the same core.",
                                 format_size(row->bytes()), measured_text(*row), format_time(row->simulated_time())),
         .advice = "Bind each rank to a core of its own (mpirun --bind-to core, srun --cpu-bind=cores), and check that "
                   "the job has that many.",
         .command = "mpirun -n 2 grep Cpus_allowed_list /proc/self/status",
         .factor = row->slowdown()});
    return true;
  }

  [[nodiscard]] bool check_gpu_buffers() const {
    if (!table_.table.run->uses_gpu_buffers) return false;
    const bool is_slow = ends_.large != nullptr && ends_.bandwidth_slowdown() > ends_.large->highest_slowdown();
    examination_.report_whole(
        {.kind = "gpu-buffers",
         .severity = is_slow ? Severity::Warning : Severity::Note,
         .summary = fmt::format("{} ran on GPU buffers, {:.1f}x slower than expected of host memory", title_,
                                ends_.bandwidth_slowdown()),
         .evidence =
             fmt::format("The buffers were in GPU memory, but the simulation assumes host memory. {} Without GPUDirect "
                         "RDMA, each message is copied through the host, so this does not test the link.",
                         table_.table.is_one_pair() ? both_evidence() : ""),
         .advice = "Repeat it with host buffers. If that is fast, check the copy path: GPUDirect (nvidia_peermem, "
                   "gdrcopy), and that GPU and adapter share a PCIe switch.",
         .command = "lsmod | grep -E 'nvidia_peermem|gdrdrv'; nvidia-smi topo -m",
         .factor = ends_.bandwidth_slowdown()});
    return true;
  }

  /// True if the pair seems to have shared a node.
  [[nodiscard]] bool check_placement() const {
    const Platform& platform = table_.machine().platform();
    const RunInfo& run = *table_.table.run;
    const bool on_one_node = table_.machine().placement().node_count() == 1;
    const bool too_quick = is_too_quick_for_network(table_, platform);
    if (run.ranks_per_node && !run.is_placed_by_command && !run.is_placed_by_user) return on_one_node;
    if (!too_quick && !on_one_node) return false;
    std::vector<std::string> evidence;
    if (too_quick)
      evidence.push_back(fmt::format("its shortest time is well under the {} that {} needs through one switch",
                                     format_time(nearest_network_latency(platform)), platform.name));
    if (on_one_node) {
      evidence.push_back(
          fmt::format("it uses ranks 0 and 1, which share a node at {} per node{}",
                      counted(table_.setup.layout.ranks_per_node, "rank"),
                      table_.table.waiting > 0 ? fmt::format(", while {} others wait", table_.table.waiting) : ""));
    }
    examination_.report_whole(
        {.kind = "intra-node",
         .evidence = fmt::format(
             "{} {} inside one node, so it measured shared memory and not the network: {}.", table_.table.benchmark,
             too_quick || table_.setup.layout_is_known ? "ran" : "probably ran", join(evidence, "; and ")),
         .advice = "For the network, start one rank on each of two nodes, or use IMB's -map.",
         .command = std::string(pair_test)});
    return true;
  }

  [[nodiscard]] bool check_tcp() const {
    const bool has_its_latency = ends_.latency_slowdown() > least_tcp_slowdown &&
                                 (streams() || ends_.small->measured_time() > least_tcp_latency);
    const bool is_ethernet =
        ends_.large != nullptr && ends_.reached_rate() < slowest_infiniband && ends_.bandwidth_slowdown() > faulty_link;
    // TCP does not fill the link either.
    if (!is_ethernet && !(has_its_latency && (ends_.large == nullptr || ends_.bandwidth_slowdown() > suspect_link)))
      return false;
    examination_.report_whole(
        {.kind = "tcp",
         .severity = Severity::Fault,
         .summary = fmt::format("MPI is not using InfiniBand: {} is up to {:.0f}x slower than expected, as over TCP",
                                title_, worst_slowdown()),
         .evidence = fmt::format("{} That is what TCP gives, {}.", both_evidence(),
                                 is_ethernet ? "over gigabit Ethernet" : "over IPoIB or Ethernet"),
         .advice = std::string(tcp_advice),
         .command = std::string(tcp_check),
         .candidates = {"MPI running over TCP"},
         .factor = worst_slowdown()},
        as_measured(true, true));
    return true;
  }

  [[nodiscard]] bool fits_one_rail() const {
    Platform single = table_.machine().platform();
    if (table_.machine().most_rails() == 1) return false;
    if (single.fabric.topology == Topology::Imported)
      return std::abs(std::log(ends_.bandwidth_slowdown() / table_.machine().most_rails())) <
             std::log(same_rate_within);
    single.fabric.adapters_per_node = 1;
    const Seconds time = predict(ends_.large->prediction.job.on(single), options_, Allocation::AsGiven).timing.max;
    return std::abs(std::log(ends_.large->measured_time().value_or(time) / time)) < std::log(same_rate_within);
  }

  /// The hardware that would give the rate that large messages reach.
  [[nodiscard]] std::vector<std::string> hardware_at(Rate reached) const {
    struct Bottleneck {
      std::string name;
      double gigabytes_per_second;
    };
    const Platform& platform = table_.machine().platform();
    const std::string& link = platform.fabric.link.name();
    const double whole = platform.fabric.link.rate().value() / 1e9 * platform.node.adapter_efficiency;
    // What large messages reach through each.
    const std::vector<Bottleneck> known{{fmt::format("the {} link on half of its lanes", link), whole / 2},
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

  [[nodiscard]] bool check_link() const {
    const double slowdown = ends_.bandwidth_slowdown();
    if (slowdown < suspect_link) return false;
    Symptom symptom{.kind = "slow-link",
                    .severity = slowdown > faulty_link ? Severity::Fault : Severity::Warning,
                    .summary = fmt::format("{} reaches {}, {:.1f}x slower than expected of {}", title_,
                                           format_rate(ends_.reached_rate()), slowdown,
                                           table_.machine().platform().fabric.link.name()),
                    .advice =
                        "Run ib_write_bw between the two nodes. If it is slow too, check the link's rate and width "
                        "with ibstat, and the slot with lspci -vv (LnkSta); if not, check the library's provider.",
                    .command = "ib_write_bw -a    # on one node, and on the other: ib_write_bw -a HOST",
                    .candidates = hardware_at(ends_.reached_rate()),
                    .factor = slowdown};
    if (fits_one_rail()) {
      symptom.kind = "one-rail";
      symptom.summary = fmt::format("{} reaches {}, which is what one of a node's adapters gives", title_,
                                    format_rate(ends_.reached_rate()));
      symptom.advice =
          "Check with ibstat that all ports are active, and that UCX_NET_DEVICES and UCX_MAX_RNDV_RAILS "
          "let the library use more than one.";
      symptom.command = "ibstat | grep -E 'CA |State|Rate'; ucx_info -c | grep -E 'NET_DEVICES|RNDV_RAILS'";
      symptom.candidates = {"one rail, with the others down or unused"};
    } else {
      symptom.candidates.emplace_back("a slower provider or protocol of the MPI library");
    }
    symptom.evidence = bandwidth_evidence() + " " + describe_candidates(symptom.candidates);
    examination_.report(std::move(symptom), std::min(MiB, ends_.large->bytes()), table_.rows.back().bytes(),
                        as_measured(false, true));
    return true;
  }

  [[nodiscard]] bool check_shared_memory() const {
    const double slowdown = ends_.bandwidth_slowdown();
    // A stream's many buffers may or may not fit in the cache.
    if (streams() || ends_.large == nullptr || slowdown < ends_.large->highest_slowdown()) return false;
    const std::vector<std::string> candidates{"two copies in place of one, without CMA, XPMEM or KNEM",
                                              "ranks that are not bound, or on two sockets", "slow or missing memory"};
    examination_.report(
        {.kind = "slow-shared-memory",
         .severity = slowdown > faulty_link ? Severity::Fault : Severity::Warning,
         .summary = fmt::format("inside a node, {} reaches {}, {:.1f}x slower than expected", title_,
                                format_rate(ends_.reached_rate()), slowdown),
         .evidence = bandwidth_evidence() + " " + describe_candidates(candidates),
         .advice = "Bind both ranks to one socket, and check that single-copy transfers are allowed. If "
                   "one core really copies this slowly, set node.copy_bandwidth.",
         .command = "cat /proc/sys/kernel/yama/ptrace_scope    # CMA needs 0",
         .candidates = candidates,
         .factor = slowdown},
        std::min(MiB, ends_.large->bytes()), table_.rows.back().bytes());
    return true;
  }

  [[nodiscard]] bool check_latency() const {
    const double slowdown = ends_.latency_slowdown();
    // The time between the messages of a stream differs more between libraries than a latency does.
    if (ends_.small == nullptr || slowdown < ends_.small->highest_slowdown() * (streams() ? 2 : 1)) return false;
    const bool uses_network = table_.machine().placement().node_count() > 1;
    const std::vector<std::string> candidates{
        "cores that sleep or run at a low clock",
        uses_network ? "ranks that are not bound, or far from the adapter"
                     : "ranks that are not bound, or on two sockets",
        uses_network ? "more switches on the route than the platform has" : "ranks on two nodes after all"};
    examination_.report({.kind = "slow-latency",
                         .severity = Severity::Warning,
                         .summary = fmt::format("short messages of {} take {}, {:.1f}x slower than expected", title_,
                                                measured_text(*ends_.small), slowdown),
                         .evidence = latency_evidence() + " " + describe_candidates(candidates),
                         .advice = "Bind the ranks, set the performance governor, and limit deep C-states.",
                         .command = uses_network ? "ib_write_lat    # on one node, and on the other: ib_write_lat HOST"
                                                 : "cpupower frequency-info; cpupower idle-info",
                         .candidates = candidates,
                         .factor = slowdown},
                        table_.rows.front().bytes(), std::min(largest_short_message, table_.rows.back().bytes()),
                        uses_network ? as_measured(true, false) : Damage());
    return true;
  }

  const Examination& examination_;
  const ComparedTable& table_;
  const SimulationOptions& options_;
  CurveEnds ends_;
  std::string title_;
};

}  // namespace

bool check_for_plain_faults(const Examination& examination, const SimulationOptions& options) {
  return PlainFaults(examination, options).check();
}

}  // namespace collsim
