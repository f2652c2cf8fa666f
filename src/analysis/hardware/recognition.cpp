#include <cmath>

#include "analysis/findings/rules.hpp"
#include "analysis/findings/trial.hpp"
#include "analysis/validate/setup.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "platform/platform_file.hpp"

namespace collsim {
namespace {

/// A faster fabric is taken only if its misfit is lower by this.
constexpr double clearly_fitter = 0.1;
/// The misfit of a fabric that could not have carried the data.
constexpr double impossible = 100;
constexpr std::size_t most_tables_for_fabric = 3;
/// UCX stripes a message over no more by default.
constexpr std::size_t most_striped_rails = 2;

bool is_changed(const ValidateOptions& options, std::string_view key) {
  return contains(options.changes, key, &Override::key);
}

/// What large messages reach between two nodes, in the better runs.
std::optional<Rate> peak_of_pairs(const std::vector<MeasuredTable>& runs, const Platform& platform,
                                  std::optional<int> ranks_per_node) {
  std::vector<double> peaks;
  for (const MeasuredTable& run : runs) {
    if (!run.is_one_pair() || run.run->ranks_per_node.value_or(ranks_per_node == 2 ? 2 : 1) > 1) continue;
    const bool streams = traits(run.collective().value_or(Collective::PingPong)).time_divisor == osu_window;
    double peak = 0;
    bool is_inside_node = false;
    for (const Sample& row : run.rows) {
      const Seconds time = row.time().value_or(Seconds(0));
      if (time <= Seconds(0)) continue;
      is_inside_node =
          is_inside_node || (!streams && !run.is_below_mpi() && time < 0.5 * nearest_network_latency(platform));
      if (row.bytes >= 64 * KiB) peak = std::max(peak, (row.bytes / time).value());
    }
    if (peak > 0 && !is_inside_node) peaks.push_back(peak);
  }
  return peaks.empty() ? std::nullopt : std::optional(Rate(quantile(peaks, peaks.size() < 20 ? 1 : 0.95)));
}

class FabricRecogniser {
 public:
  FabricRecogniser(const std::vector<MeasuredTable>& runs, ValidateOptions& options, Validation& validation,
                   const KnownHardware& known)
      : runs_(runs), options_(options), validation_(validation), known_(known) {
    for (const MeasuredTable& run : runs) {
      if (clues_.provider.empty()) clues_.provider = run.clues.provider.substr(0, run.clues.provider.find(';'));
      clues_.port_rate = std::max(clues_.port_rate, run.clues.port_rate);
      if (run.clues.is_ethernet) clues_.is_ethernet = run.clues.is_ethernet;
      if (run.tool != Tool::Perftest)
        rails_ = std::max(rails_, static_cast<int>(std::min(most_striped_rails, run.clues.adapters.size())));
    }
    if (is_changed(options, "fabric.adapters")) rails_ = options.platform.fabric.adapters_per_node;
  }

  void adopt(const KnownFabric& fabric, std::string caveat, bool is_guess) {
    options_.platform = known_.platform_of(fabric, rails_, options_.changes);
    validation_.hardware = {.name = rails_ > 1 ? fmt::format("{} x {}", rails_, fabric.name) : fabric.name,
                            .is_guess = is_guess,
                            .may_be_exceeded = fabric.bandwidth < 0.5 * fabric.link.rate()};
    if (!caveat.empty())
      validation_.hardware.caveat = fmt::format("Judged as {}, {}", validation_.hardware.name, caveat);
  }

  void recognise() {
    std::string sign;
    const std::vector<KnownFabric> candidates = candidates_by_log(sign);
    const std::optional<Rate> peak = peak_of_pairs(runs_, options_.platform, options_.ranks_per_node);
    const auto can_carry = [&](const KnownFabric& fabric) { return peak <= 1.01 * rails_ * fabric.link.rate(); };
    const auto chosen =
        peak ? std::ranges::find_if(candidates.begin(), candidates.end() - 1, can_carry) : best_fitting(candidates);
    std::string why = sign;
    if (candidates.size() > 1) {
      const std::string figures = peak ? "large messages reach " + format_rate(*peak) : "it fits these times";
      why = sign.empty() ? figures : sign + " and " + figures;
    }
    const std::string change = chosen + 1 == candidates.end() ? "If it is something else, give --hardware."
                               : peak ? fmt::format("If your links are {}, this is {} their speed: give --hardware.",
                                                    chosen[1].name, share_text(*peak / rails_ / chosen[1].bandwidth))
                                      : "If your links are faster, give --hardware.";
    // Nothing of the kind that the log names is slower than its slowest.
    const bool is_sure = !sign.empty() && chosen == candidates.begin() &&
                         (clues_.is_ethernet != true || candidates.size() == 1) && (!peak || can_carry(*chosen));
    adopt(*chosen, fmt::format("since {}. {}", why, change), !is_sure);
  }

 private:
  static std::string share_text(double share) {
    return std::abs(share - 0.5) < 0.04 ? "half" : fmt::format("{:.0f}% of", 100 * share);
  }

  /// Never empty. `sign` says what in the log narrowed them down.
  std::vector<KnownFabric> candidates_by_log(std::string& sign) const {
    const auto those = [](std::vector<KnownFabric> all, const std::function<bool(const KnownFabric&)>& test) {
      std::erase_if(all, std::not_fn(test));
      return all;
    };
    const auto with_provider = [&](const std::string& name) {
      return those(known_.fabrics(), [&](const KnownFabric& fabric) { return contains(fabric.providers, name); });
    };
    std::vector<KnownFabric> found = with_provider(clues_.provider);
    if (!found.empty())
      sign = clues_.provider == "cxi" ? "the log names its provider or its library"
                                      : "the log names the provider " + clues_.provider;
    if (found.empty() && clues_.is_ethernet == true) {
      found = with_provider("ethernet");
      sign = "the log says that the link is Ethernet";
    }
    if (found.empty()) found = those(known_.fabrics(), &KnownFabric::is_told_by_rate);
    // ibstat gives FDR's rate before its encoding.
    std::vector<KnownFabric> at_rate = those(found, [&](const KnownFabric& fabric) {
      return std::abs(clues_.port_rate.value_or(Rate(0)) / fabric.link.rate() - 1) < 0.05;
    });
    if (at_rate.size() != 1) return found;
    sign = fmt::format("the log gives the port's rate as {:.0f} Gb/s",
                       clues_.port_rate.value_or(Rate(0)).value() * 8 / 1e9);
    return at_rate;
  }

  /// Each candidate brings its typical nodes, and so the ranks per node if nothing else says. Where full nodes could
  /// not have been so fast on any, each rank is taken to have had its own.
  [[nodiscard]] std::vector<KnownFabric>::const_iterator best_fitting(const std::vector<KnownFabric>& candidates) {
    std::vector<ComparedTable> sample = validation_.tables;
    std::erase_if(sample,
                  [](const ComparedTable& table) { return table.table.is_one_pair() || table.table.ranks < 2; });
    // The smallest jobs may lie inside a node, and the largest take long.
    std::ranges::stable_sort(sample, {}, [](const ComparedTable& table) {
      return std::abs(std::log(table.table.ranks.value_or(1) / 256.0));
    });
    sample.resize(std::min(sample.size(), most_tables_for_fabric));
    auto best = candidates.begin();
    double least = no_fit;
    const auto try_all = [&](std::optional<int> ranks_per_node) {
      for (auto fabric = candidates.begin(); fabric != candidates.end(); ++fabric) {
        if (const double misfit = misfit_on(*fabric, ranks_per_node, sample); misfit < least - clearly_fitter) {
          best = fabric;
          least = misfit;
        }
      }
    };
    if (sample.empty() || candidates.size() == 1) return best;
    try_all(options_.ranks_per_node);
    if (least < impossible || options_.ranks_per_node || sample.front().table.run->ranks_per_node) return best;
    try_all(1);
    if (least >= impossible) return candidates.end() - 1;
    options_.ranks_per_node = 1;
    validation_.assumptions.emplace_back("1 rank per node, since full nodes could not have sent so fast. Set --ppn.");
    return best;
  }

  [[nodiscard]] double misfit_on(const KnownFabric& fabric, std::optional<int> ranks_per_node,
                                 std::vector<ComparedTable> tables) const {
    ValidateOptions options{.platform = known_.platform_of(fabric, rails_, options_.changes),
                            .ranks_per_node = ranks_per_node,
                            .library = options_.library.value_or(std::string(default_library)),
                            .method = options_.method,
                            .algorithm = options_.algorithm,
                            .bytes_are_vector = options_.bytes_are_vector,
                            .simulation = options_.simulation};
    std::vector<std::string> assumptions;
    JobFactory factory(platform_for(runs_, options, assumptions));
    std::vector<double> misfits = set_up(tables, factory, options, assumptions);
    std::vector<const ComparedTable*> tried = mapped(tables, [](const ComparedTable& table) { return &table; });
    if (std::ranges::any_of(tables, beats_its_links)) return impossible;
    // Small messages say nothing about a link.
    const FaultTrial trial(tried, options_.simulation);
    if (trial.largest_size() < 16 * KiB) return 0;
    if (misfits.empty()) misfits = trial.misfits();
    std::erase(misfits, no_fit);
    return misfits.empty() ? 0 : median(misfits);
  }

  const std::vector<MeasuredTable>& runs_;
  ValidateOptions& options_;
  Validation& validation_;
  const KnownHardware& known_;
  Clues clues_;
  int rails_ = 1;
};

std::string name_of_platform(const Platform& platform) {
  const bool has_own_link = platform.origins.is_from_flag("fabric.link");
  return platform.name + (has_own_link ? fmt::format(" with {} links", platform.fabric.link.name()) : "");
}

std::string describe_gpu_network(const Platform& platform, bool is_simulated) {
  if (platform.gpu.domain_nodes > 1)
    return fmt::format(" Up to {} GPUs are taken as one NVLink domain, unless the log says otherwise.",
                       platform.gpu.domain_nodes * platform.node.gpus);
  // A simulation lists its nodes among its assumptions.
  if (is_simulated) return "";
  return fmt::format(" A node is taken to have {}; if yours differ, give --set fabric.link= or fabric.adapters=.",
                     counted(platform.fabric.adapters_per_node, platform.fabric.link.name() + " adapter"));
}

void recognise_gpus(const std::vector<MeasuredTable>& runs, ValidateOptions& options, Validation& validation,
                    const KnownHardware& known) {
  JudgedHardware& hardware = validation.hardware;
  const std::optional<KnownGpu> named = known.gpu(options.hardware.value_or(""));
  if (const std::optional<KnownFabric> fabric = known.fabric(options.hardware.value_or("")))
    options.changes.push_back({"fabric.link", flag_setting("--hardware", fabric->link.name())});
  if (options.platform_is_named || is_changed(options, "gpu.model")) {
    hardware.name = fmt::format("{} ({})", options.platform.gpu.model.name, name_of_platform(options.platform));
    return;
  }
  hardware.gpu = named;
  for (const MeasuredTable& run : runs) {
    if (!hardware.gpu) hardware.gpu = known.gpu(run.run->gpus.device_name);
  }
  for (ComparedTable& table : validation.tables) {
    const std::string& device = table.table.run->gpus.device_name;
    const bool is_it =
        hardware.gpu && (named || device.empty() || known.gpu(device).value_or(KnownGpu()).name == hardware.gpu->name);
    table.expectation = !is_it                       ? Expectation::None
                        : hardware.gpu->is_simulated ? Expectation::Simulated
                                                     : Expectation::Published;
  }
  hardware.name = hardware.gpu ? hardware.gpu->name : "an unknown GPU";
  if (!hardware.gpu) return;
  options.platform = load_platform(hardware.gpu->platform, options.changes, options.platform.installation);
  if (!hardware.gpu->is_simulated) options.platform.name = hardware.gpu->name;
  const bool spans_nodes =
      std::ranges::any_of(runs, [](const MeasuredTable& run) { return run.ranks > run.run->ranks_per_node; });
  const std::string network = spans_nodes ? describe_gpu_network(options.platform, hardware.gpu->is_simulated) : "";
  hardware.caveat = fmt::format("Judged as {}{}{}.{}", hardware.name, named ? "" : ", which the log lists",
                                hardware.gpu->is_simulated ? "" : ", against published rates", network);
}

}  // namespace

void recognise_hardware(const std::vector<MeasuredTable>& runs, ValidateOptions& options, Validation& validation) {
  const KnownHardware known(options.platform.installation);
  if (is_for_gpus(runs, options)) return recognise_gpus(runs, options, validation, known);
  const std::optional<KnownFabric> named = known.fabric(options.hardware.value_or(""));
  if (options.hardware && !named && !runs.empty())
    throw InputError("--hardware: {} is a GPU, and these are not logs of nccl-tests", *options.hardware);
  FabricRecogniser recogniser(runs, options, validation, known);
  if (named) return recogniser.adopt(*named, "", false);
  if (options.platform_is_named || is_changed(options, "fabric.link")) {
    validation.hardware.name = name_of_platform(options.platform);
  } else if (validation.tables.empty()) {
    validation.hardware.name = "no hardware, since no time was compared";
  } else {
    recogniser.recognise();
  }
}

}  // namespace collsim
