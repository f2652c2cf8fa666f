#include <algorithm>
#include <cmath>

#include "analysis/findings/rules.hpp"
#include "analysis/findings/trial.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

// A table is slow if its median row is this far towards the top of its range, or those of one end this far beyond it.
constexpr double slow_throughout = 0.9;
constexpr double slow_at_large_sizes = 1.15;
constexpr double slow_at_small_sizes = 2.5;
/// The ranges are those of collectives. Rings and streams of many ranks depend more on the nodes' caches.
constexpr double pattern_allowance = 1.4;
/// Sound machines are this much slower than the model too often, so less is left to `test_evidence`.
constexpr double least_alarming_slowdown = 2.2;
/// So far beyond the range, no error of the model has been seen.
constexpr double faulty_throughout = 3;

// The trials. A misfit is the mean size of the logarithm of measured over simulated.
constexpr std::size_t most_tables_of_a_kind = 4;
constexpr double fitting_misfit = 0.4;
constexpr double convincing_misfit = 0.25;
/// TCP can mimic any modest slowdown of full nodes, so it is only called the cause of a large one, which shows in the
/// bandwidth too.
constexpr double least_tcp_factor = 5;
constexpr Bytes least_size_for_tcp = 64 * KiB;
constexpr double as_good_misfit = 0.1;
/// A time that grows this much more than its size, from one size to the next, has met another algorithm or protocol.
constexpr double cliff_step = 1.9;
constexpr double alarming_cliff = 4.5;
/// With guessed hardware, the ranks per node are mostly a guess too.
constexpr double slow_on_any_hardware = 4;

struct Slowness {
  const ComparedTable* table = nullptr;
  /// The rows that make it slow.
  Bytes from;
  Bytes to;
  /// Of their median: measured over simulated, and over the top of the range.
  double slowdown = 1;
  double excess = 0;
  bool is_throughout = false;
};

std::optional<Slowness> slowness_of(const ComparedTable& table) {
  const std::vector<const ComparedRow*> rows = timed_rows(table);
  const double allowance = traits(table.setup.collective).pattern ? pattern_allowance : 1;
  const TableMedians excess = medians_of(rows, [&](const ComparedRow& row) { return row.excess() / allowance; });
  const TableMedians slowdown = medians_of(rows, &ComparedRow::slowdown);
  const auto is_within = [](const ComparedRow* row) { return row->excess() <= 1; };
  if (excess.all > slow_throughout && slowdown.all > least_alarming_slowdown)
    return Slowness{&table, rows.front()->bytes(), rows.back()->bytes(), slowdown.all, excess.all, true};
  if (excess.largest > slow_at_large_sizes && slowdown.largest > least_alarming_slowdown) {
    const auto last_within = std::find_if(rows.rbegin() + 2, rows.rend(), is_within);
    return Slowness{&table, (*std::prev(last_within))->bytes(), rows.back()->bytes(), slowdown.largest, excess.largest};
  }
  if (excess.smallest <= slow_at_small_sizes) return std::nullopt;
  const auto first_within = std::find_if(rows.begin() + 2, rows.end(), is_within);
  return Slowness{&table, rows.front()->bytes(), (*std::prev(first_within))->bytes(), slowdown.smallest,
                  excess.smallest};
}

/// The row at which the table becomes slow in one step, which no fault of a link does.
const ComparedRow* cliff_of(const Slowness& slow) {
  const std::vector<const ComparedRow*> rows = timed_rows(*slow.table);
  for (std::size_t nth = 1; nth < rows.size(); ++nth) {
    const ComparedRow& below = *rows[nth - 1];
    const ComparedRow& above = *rows[nth];
    const double growth = above.time() / below.time() * (below.bytes().real() / above.bytes().real());
    if (growth > cliff_step && above.slowdown() > cliff_step * below.slowdown() && rows.back()->excess() > 1 &&
        (slow.is_throughout || above.bytes() <= 2 * slow.from) &&
        medians_of({rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(nth)}, &ComparedRow::excess).all <= 1)
      return &above;
  }
  return nullptr;
}

/// A table that ends just above its range is no alarm, unless it got there in one step.
std::optional<Slowness> slowness_after_cliff(const ComparedTable& table) {
  const std::vector<const ComparedRow*> rows = timed_rows(table);
  if (rows.size() < 2) return std::nullopt;
  const Slowness slow{&table, rows.back()->bytes(), rows.back()->bytes(),
                      medians_of(rows, &ComparedRow::slowdown).largest, medians_of(rows, &ComparedRow::excess).largest};
  const bool is_slow = slow.excess > 1 && !traits(table.setup.collective).pattern;
  return is_slow && cliff_of(slow) != nullptr ? std::optional(slow) : std::nullopt;
}

void report_cliff(const Slowness& slow, const ComparedRow& above, Inquiry& inquiry) {
  const std::vector<const ComparedRow*> rows = timed_rows(*slow.table);
  const ComparedRow& below = **std::prev(std::ranges::find(rows, &above));
  const std::string step = fmt::format("{:.1f}-fold from {} to {}", above.time() / below.time(),
                                       format_size(below.bytes()), format_size(above.bytes()));
  Examination(*slow.table, inquiry)
      .report({.kind = "cliff",
               .severity = slow.slowdown > alarming_cliff ? Severity::Warning : Severity::Unknown,
               .summary = fmt::format(
                   "the time of {} grows {}, which points to the library's algorithm and not to the hardware",
                   slow.table->title(), step),
               .evidence = fmt::format(
                   "The time grows {}, and is then {:.1f}x slower than expected. The network makes no such step: "
                   "the library changes its algorithm or protocol there, to a worse one.",
                   step, slow.slowdown),
               .candidates = {"a change of algorithm or protocol"},
               .factor = slow.slowdown},
              above.bytes(), slow.to);
}

ExplainedRows rows_of(const Slowness& slow) {
  return explained_rows(slow.table->table, slow.table->runs, slow.from, slow.to);
}

/// Adds the table to a case that is known already, if that one's fault accounts for most of its time.
bool is_explained_by(Case& known, const Slowness& slow, const SimulationOptions& options) {
  const FaultTrial trials({slow.table}, options);
  const double before = trials.misfits().front();
  const double after = trials.misfits(with_damage(known.damage)).front();
  if (before != no_fit && after >= std::max(before / 2, std::min(before - as_good_misfit, fitting_misfit)))
    return false;
  known.finding.rows.push_back(rows_of(slow));
  return true;
}

/// Which faults, or which other libraries, fit the slow tables without spoiling the sound ones.
class Explainer {
 public:
  Explainer(const std::vector<Slowness>& slow, std::vector<const ComparedTable*> sound,
            const SimulationOptions& options)
      : slow_count_(std::min(slow.size(), most_tables_of_a_kind)),
        trials_(tables_to_try(slow, std::move(sound)), options),
        usual_(trials_.misfits()) {}

  [[nodiscard]] bool can_try() const {
    return std::any_of(usual_.begin(), usual_.begin() + static_cast<std::ptrdiff_t>(slow_count_),
                       [](double misfit) { return misfit != no_fit; });
  }

  /// The mean misfit of the slow tables, or `no_fit`.
  [[nodiscard]] double misfit_of(const FaultTrial::Change& change) const {
    const std::vector<double> misfits = trials_.misfits(change);
    double sum = 0;
    double count = 0;
    for (std::size_t nth = 0; nth < misfits.size(); ++nth) {
      if (usual_[nth] == no_fit) continue;
      const bool is_slow = nth < slow_count_;
      const double limit = is_slow ? std::min(usual_[nth] - as_good_misfit, std::max(fitting_misfit, usual_[nth] / 4))
                                   : std::max(convincing_misfit, usual_[nth] + as_good_misfit);
      if (misfits[nth] > limit) return no_fit;
      sum += is_slow ? misfits[nth] : 0;
      count += is_slow ? 1 : 0;
    }
    return count > 0 ? sum / count : no_fit;
  }

 private:
  static std::vector<const ComparedTable*> tables_to_try(const std::vector<Slowness>& slow,
                                                         std::vector<const ComparedTable*> sound) {
    std::vector<const ComparedTable*> tables;
    for (std::size_t nth = 0; nth < std::min(slow.size(), most_tables_of_a_kind); ++nth)
      tables.push_back(slow[nth].table);
    // Those between nodes rule out most, and those of few ranks are quick.
    std::ranges::stable_sort(sound, {}, [](const ComparedTable* table) {
      return std::pair(table->node_count() == 1, table->setup.layout.ranks);
    });
    sound.resize(std::min(sound.size(), most_tables_of_a_kind));
    append(tables, sound);
    return tables;
  }

  std::size_t slow_count_;
  FaultTrial trials_;
  std::vector<double> usual_;
};

/// The other shipped library whose choices fit best, with its misfit.
std::pair<double, std::string> best_other_library(const Explainer& explainer, JobFactory& factory) {
  std::pair<double, std::string> best{no_fit, ""};
  for (const std::string& name : shipped_mpi_libraries(factory.platform().installation)) {
    const std::shared_ptr<const Library> library = factory.library(name);
    const double misfit = explainer.misfit_of([&](Job job) {
      job.program->library = library;
      if (!traits(job.loop().operation.collective).pattern) job.loop().choice = library->choose(job.loop().shape());
      return job;
    });
    if (misfit < best.first) best = {misfit, name};
  }
  return best;
}

void name_causes(Symptom& symptom, const Explainer& explainer, const ComparedTable& worst, JobFactory& factory) {
  if (!explainer.can_try()) return;
  const std::vector<CandidateFault> faults = candidate_faults(worst.machine());
  std::vector<std::pair<double, std::size_t>> scores;
  for (std::size_t nth = 0; nth < faults.size(); ++nth) {
    double least = no_fit;
    for (const Damage& damage : faults[nth].degrees) least = std::min(least, explainer.misfit_of(with_damage(damage)));
    scores.emplace_back(least, nth);
  }
  std::ranges::sort(scores);
  if (const auto [misfit, library] =
          worst.setup.library_is_known ? std::pair(no_fit, std::string()) : best_other_library(explainer, factory);
      misfit < scores.front().first) {
    symptom.severity = Severity::Unknown;
    symptom.summary += fmt::format(", unless its library is like {}", library);
    symptom.evidence += fmt::format(" The algorithms of {} would give such times on a sound machine.", library);
    symptom.advice = "Say which library ran, with --library.";
    symptom.command = "mpirun --version";
    return;
  }
  for (const auto& [misfit, nth] : scores) {
    if (misfit != no_fit && misfit < scores.front().first + as_good_misfit)
      symptom.candidates.push_back(faults[nth].name);
  }
  if (symptom.candidates.empty()) {
    symptom.summary += ", for no known cause";
    symptom.evidence += " The cause is unknown: no single fault that was simulated fits all tables.";
    return;
  }
  const CandidateFault& best = faults[scores.front().second];
  symptom.evidence += " " + describe_candidates(symptom.candidates);
  symptom.summary +=
      fmt::format(", consistent with {}{}", best.name, symptom.candidates.size() > 1 ? ", among others" : "");
  symptom.command = best.command;
  symptom.advice =
      best.advice + (symptom.candidates.size() > 1 ? " A PingPong between two nodes would narrow it down." : "");
  if (symptom.candidates.size() > 1 || scores.front().first > convincing_misfit) return;
  if (best.kind == "one-rail") symptom.kind = best.kind;
  if (best.kind == "tcp" && symptom.factor > least_tcp_factor && worst.rows.back().bytes() >= least_size_for_tcp) {
    symptom.kind = best.kind;
    symptom.severity = Severity::Fault;
  }
}

void note_slow_rows(const Examination& examination) {
  // The middle sizes of a pair differ more with the protocol than a range allows for.
  const double allowance = examination.compared().table.is_one_pair() ? 2 : 1;
  const auto excess = [&](const ComparedRow& row) { return row.excess() / allowance; };
  examination.report_runs(excess, [](const std::string& sizes, const ComparedRow& worst) -> Symptom {
    const Layout& layout = worst.prediction.job.machine->layout();
    return {.kind = "too-slow",
            .severity = Severity::Note,
            .evidence = fmt::format("{} the time is {:.1f}x slower than expected ({} against {}, with {}). The "
                                    "library may use another algorithm or protocol there than collsim assumed.",
                                    sizes, worst.slowdown(), measured_text(worst), format_time(worst.simulated_time()),
                                    algorithm_in(worst)->name),
            .advice = "If those sizes matter to you, force other algorithms there.",
            .command = fmt::format(
                "collsim run --algorithm all --collective {} --ranks {} --ppn {} --sizes {}    # add your --platform",
                traits(worst.prediction.job.loop().operation.collective).name, layout.ranks, layout.ranks_per_node,
                worst.bytes().value()),
            .factor = worst.slowdown()};
  });
}

}  // namespace

void test_slow_tables(const std::vector<const ComparedTable*>& tables, Inquiry& inquiry) {
  const SimulationOptions& options = inquiry.options.simulation;
  std::vector<Case>& cases = inquiry.cases;
  const auto is_explained = [&](const ComparedTable* table) {
    return !table->has_plain_times() || std::ranges::any_of(cases, [&](const Case& one) {
      const Rule& rule = rule_of(one.finding.kind);
      return one.table == table && one.finding.severity >= Severity::Warning &&
             (rule.scope == Scope::Pair || one.damage || rule.kind == "shared-core");
    });
  };
  const bool can_simulate = options.engine != Engine::Hockney;
  std::vector<Slowness> slow;
  std::vector<const ComparedTable*> sound;
  for (const ComparedTable* table : tables) {
    if (is_explained(table)) continue;
    // The two ends of a pair's table have been judged, and its middle depends on the protocol.
    std::optional<Slowness> found = slowness_of(*table);
    if (!found) found = slowness_after_cliff(*table);
    if (!found || (table->table.is_one_pair() && found->excess < faulty_throughout)) {
      sound.push_back(table);
      note_slow_rows(Examination(*table, inquiry));
    } else if (const ComparedRow* cliff =
                   found->is_throughout && found->excess > faulty_throughout ? nullptr : cliff_of(*found)) {
      report_cliff(*found, *cliff, inquiry);
    } else if (!can_simulate || std::ranges::none_of(cases, [&](Case& known) {
                 return known.damage && contains(tables, known.table) && is_explained_by(known, *found, options);
               })) {
      slow.push_back(*found);
    }
  }
  if (slow.empty()) return;
  std::ranges::stable_sort(slow, std::greater<>(), &Slowness::excess);
  const Slowness& worst = slow.front();
  std::string summary = fmt::format("{} is {:.1f}x slower than expected", worst.table->title(), worst.slowdown);
  if (!worst.is_throughout)
    summary += worst.from > timed_rows(*worst.table).front()->bytes() ? " from " + format_size(worst.from)
                                                                      : " up to " + format_size(worst.to);
  const std::string others =
      slow.size() > 1 ? fmt::format(" The same holds for {} more of the {} tables.", slow.size() - 1, tables.size())
                      : "";
  Symptom symptom{
      .kind = "too-slow",
      .severity = worst.is_throughout && worst.excess > faulty_throughout ? Severity::Fault : Severity::Warning,
      .summary = summary,
      .evidence = fmt::format("{}, at the median; healthy machines are slower by up to about {:.1f}x.{}", summary,
                              worst.slowdown / worst.excess, others),
      .factor = worst.slowdown,
      .holds_anywhere = worst.excess > slow_on_any_hardware};
  if (can_simulate) name_causes(symptom, Explainer(slow, std::move(sound), options), *worst.table, inquiry.factory);
  Examination(*worst.table, inquiry).report(std::move(symptom), worst.from, worst.to);
  std::transform(slow.begin() + 1, slow.end(), std::back_inserter(cases.back().finding.rows), rows_of);
}

}  // namespace collsim
