#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/validate/candidate_faults.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

// A table is slow if its median row is this far towards the top of its range, or those of one end this far beyond it.
constexpr double slow_throughout = 0.9;
constexpr double slow_at_large_sizes = 1.15;
constexpr double slow_at_small_sizes = 2.5;
/// The ranges are those of collectives. Rings and streams of many ranks depend more on the nodes' caches.
constexpr double pattern_allowance = 1.4;
/// So far beyond the range, no error of the model has been seen.
constexpr double faulty_throughout = 3;

// The trials. A misfit is the mean size of the logarithm of measured over simulated.
constexpr std::size_t most_tables_of_a_kind = 4;
constexpr double most_messages_tried = 3e5;
constexpr double fitting_misfit = 0.4;
constexpr double convincing_misfit = 0.25;
/// TCP can mimic any modest slowdown of full nodes, so it is only called the cause of a large one, which shows in the
/// bandwidth too.
constexpr double least_tcp_factor = 5;
constexpr Bytes least_size_for_tcp = 64 * KiB;
constexpr double as_good_misfit = 0.1;
constexpr double no_fit = std::numeric_limits<double>::infinity();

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
  if (excess.all > slow_throughout)
    return Slowness{&table, rows.front()->bytes(), rows.back()->bytes(), slowdown.all, excess.all, true};
  if (excess.largest > slow_at_large_sizes) {
    const auto last_within = std::find_if(rows.rbegin() + 2, rows.rend(), is_within);
    return Slowness{&table, (*std::prev(last_within))->bytes(), rows.back()->bytes(), slowdown.largest, excess.largest};
  }
  if (excess.smallest <= slow_at_small_sizes) return std::nullopt;
  const auto first_within = std::find_if(rows.begin() + 2, rows.end(), is_within);
  return Slowness{&table, rows.front()->bytes(), (*std::prev(first_within))->bytes(), slowdown.smallest,
                  excess.smallest};
}

double messages_played(const Work& work) { return work.messages * work.calls; }

/// Simulates a few rows of some tables again, with something changed.
class Trials {
 public:
  using Change = std::function<CollectiveJob(const CollectiveJob&)>;

  Trials(const std::vector<const ComparedTable*>& tables, const SimulationOptions& options) : options_(options) {
    options_.engine = Engine::Flow;
    options_.approximate = true;
    for (const ComparedTable* table : tables) {
      std::vector<const ComparedRow*> rows = timed_rows(*table);
      std::erase_if(rows, [&](const ComparedRow* row) {
        CollectiveJob job = row->prediction.job;
        return messages_played(plan(job, options_).work) > most_messages_tried;
      });
      // The middle sizes of a pair depend on the protocol, and say little about a fault.
      if (rows.size() > 3) rows = {rows.front(), rows[2 * rows.size() / 3], rows.back()};
      if (rows.size() == 3 && table->table.is_one_pair()) rows.erase(rows.begin() + 1);
      samples_.push_back(std::move(rows));
    }
  }

  /// For each table; `no_fit` if the change cannot be made, or none of the table's rows is quick to simulate.
  [[nodiscard]] std::vector<double> misfits(const Change& change) const {
    std::vector<double> misfits(samples_.size(), no_fit);
    std::vector<CollectiveJob> jobs;
    std::vector<CollectivePrediction> predictions;
    try {
      for (const std::vector<const ComparedRow*>& rows : samples_) {
        for (const ComparedRow* row : rows) jobs.push_back(change(row->prediction.job));
      }
      predictions = predict(std::move(jobs), options_, Allocation::AsGiven);
    } catch (const InputError&) {
      return misfits;
    }
    for (std::size_t table = 0, next = 0; table < samples_.size(); ++table) {
      double sum = 0;
      for (const ComparedRow* row : samples_[table])
        sum += std::abs(std::log(ComparedRow{row->measured, false, predictions[next++]}.slowdown()));
      if (!samples_[table].empty()) misfits[table] = sum / static_cast<double>(samples_[table].size());
    }
    return misfits;
  }

 private:
  SimulationOptions options_;
  std::vector<std::vector<const ComparedRow*>> samples_;
};

Trials::Change with_damage(const Damage& damage) {
  return [damage](const CollectiveJob& job) {
    Platform platform = job.machine->platform();
    damage(platform);
    return job.on(platform);
  };
}

const Trials::Change unchanged = [](const CollectiveJob& job) { return job; };

ExplainedRows rows_of(const Slowness& slow) {
  return finding_of({}, slow.table->table, slow.table->runs, slow.from, slow.to).rows.front();
}

/// Adds the table to a case that is known already, if that one's fault accounts for most of its time.
bool is_explained_by(Case& known, const Slowness& slow, const SimulationOptions& options) {
  const Trials trials({slow.table}, options);
  const double before = trials.misfits(unchanged).front();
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
        usual_(trials_.misfits(unchanged)) {}

  [[nodiscard]] bool can_try() const {
    return std::any_of(usual_.begin(), usual_.begin() + static_cast<std::ptrdiff_t>(slow_count_),
                       [](double misfit) { return misfit != no_fit; });
  }

  /// The mean misfit of the slow tables, or `no_fit`.
  [[nodiscard]] double misfit_of(const Trials::Change& change) const {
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
      return std::pair(table->machine().placement().node_count() == 1, table->setup.layout.ranks);
    });
    sound.resize(std::min(sound.size(), most_tables_of_a_kind));
    tables.insert(tables.end(), sound.begin(), sound.end());
    return tables;
  }

  std::size_t slow_count_;
  Trials trials_;
  std::vector<double> usual_;
};

/// The other shipped library whose choices fit best, with its misfit.
std::pair<double, std::string> best_other_library(const Explainer& explainer, Workbench& bench) {
  std::pair<double, std::string> best{no_fit, ""};
  for (const std::string& name : shipped_mpi_libraries(bench.platform().installation)) {
    const std::shared_ptr<const Library> library = bench.library(name);
    const double misfit = explainer.misfit_of([&](CollectiveJob job) {
      job.program.library = library;
      if (!traits(job.program.operation.collective).pattern) job.program.choice = library->choose(job.program.shape());
      return job;
    });
    if (misfit < best.first) best = {misfit, name};
  }
  return best;
}

void name_causes(Symptom& symptom, const Explainer& explainer, const ComparedTable& worst, Workbench& bench) {
  const std::vector<CandidateFault> faults = candidate_faults(worst.machine());
  std::vector<std::pair<double, std::size_t>> scores;
  for (std::size_t nth = 0; nth < faults.size(); ++nth) {
    double least = no_fit;
    for (const Damage& damage : faults[nth].degrees) least = std::min(least, explainer.misfit_of(with_damage(damage)));
    scores.emplace_back(least, nth);
  }
  std::ranges::sort(scores);
  if (const auto [misfit, library] =
          worst.setup.library_is_known ? std::pair(no_fit, std::string()) : best_other_library(explainer, bench);
      misfit < scores.front().first) {
    symptom.severity = Severity::Note;
    symptom.evidence += fmt::format(
        " The algorithms of {} would give such times, so only collsim's guess of the library is in doubt, and not the "
        "machine.",
        library);
    symptom.advice = "Say which library ran, with --library.";
    symptom.command = "mpirun --version";
    return;
  }
  for (const auto& [misfit, nth] : scores) {
    if (misfit != no_fit && misfit < scores.front().first + as_good_misfit)
      symptom.candidates.push_back(faults[nth].name);
  }
  if (symptom.candidates.empty()) {
    symptom.evidence += " No single fault that was simulated fits all tables, so it may also be an error of the model.";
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
    return {.kind = "too-slow",
            .evidence = fmt::format("{} the time is {:.1f}x slower than expected ({} against {}, with {}). The table "
                                    "as a whole is within its expected range, so the library probably used a different "
                                    "algorithm or protocol than collsim assumed, which is not a fault.",
                                    sizes, worst.slowdown(), measured_text(worst), format_time(worst.simulated_time()),
                                    worst.prediction.job.program.decision().actual.algorithm->name),
            .advice = "If those sizes matter to you, force other algorithms there.",
            .factor = worst.slowdown()};
  });
}

}  // namespace

void explain_slow_tables(const std::vector<const ComparedTable*>& tables,
                         const std::vector<const ComparedTable*>& with_plain_faults, std::vector<Case>& cases,
                         Workbench& bench, const SimulationOptions& options) {
  const bool can_simulate = options.engine != Engine::Hockney;
  std::vector<Slowness> slow;
  std::vector<const ComparedTable*> sound;
  for (const ComparedTable* table : tables) {
    if (std::ranges::count(with_plain_faults, table) > 0) continue;
    // The two ends of a pair's table have been judged, and its middle depends on the protocol.
    const std::optional<Slowness> found = slowness_of(*table);
    if (!found || (table->table.is_one_pair() && found->excess < faulty_throughout)) {
      sound.push_back(table);
      note_slow_rows(Examination(*table, cases));
    } else if (!can_simulate || std::ranges::none_of(cases, [&](Case& known) {
                 return known.damage && std::ranges::count(tables, known.table) > 0 &&
                        is_explained_by(known, *found, options);
               })) {
      slow.push_back(*found);
    }
  }
  if (slow.empty()) return;
  std::ranges::stable_sort(slow, std::greater<>(), &Slowness::excess);
  const Slowness& worst = slow.front();
  const std::string sizes = worst.is_throughout ? ""
                            : worst.from > timed_rows(*worst.table).front()->bytes()
                                ? " from " + format_size(worst.from)
                                : " up to " + format_size(worst.to);
  const std::string others =
      slow.size() > 1 ? fmt::format(" The same holds for {} more of the {} tables.", slow.size() - 1, tables.size())
                      : "";
  Symptom symptom{
      .kind = "too-slow",
      .severity = worst.is_throughout && worst.excess > faulty_throughout ? Severity::Fault : Severity::Warning,
      .summary = fmt::format("{} is {:.1f}x slower than expected{}", worst.table->title(), worst.slowdown, sizes),
      .evidence = fmt::format(
          "{} is {:.1f}x slower than expected{}, at the median; healthy machines are slower by up to about {:.1f}x.{}",
          worst.table->title(), worst.slowdown, sizes, worst.slowdown / worst.excess, others),
      .advice = "Check that --platform, --ppn and --library describe the run. Then test the network with a PingPong.",
      .command = std::string(pair_test),
      .factor = worst.slowdown};
  if (can_simulate) {
    if (const Explainer explainer(slow, std::move(sound), options); explainer.can_try())
      name_causes(symptom, explainer, *worst.table, bench);
  }
  Examination(*worst.table, cases).report(std::move(symptom), worst.from, worst.to);
  std::transform(slow.begin() + 1, slow.end(), std::back_inserter(cases.back().finding.rows), rows_of);
}

}  // namespace collsim
