#include "measurements/log/complaint_log.hpp"

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "measurements/log/named_hosts.hpp"

namespace collsim {
namespace {

constexpr std::size_t longest_complaint = 4000;
constexpr std::size_t longest_quotation = 220;
constexpr std::size_t most_complaints = 100'000;
/// Open MPI and Hydra name the host on one of this many lines below.
constexpr std::int64_t lines_of_a_message = 25;

/// Without the time, the host and the source file that a library puts in front.
std::string quotation_of(std::string_view line) {
  for (const std::string_view mark : {"NCCL WARN", "UCX  ", "Test NCCL", "Test CUDA", "Transport retry"}) {
    if (const std::size_t start = line.find(mark); start != std::string_view::npos) line.remove_prefix(start);
  }
  line.remove_prefix(std::min(line.size(), line.find_first_not_of("= ")));
  return printable(line.substr(0, longest_quotation)) + (line.size() > longest_quotation ? "..." : "");
}

bool has_between(const std::set<std::int64_t>& marks, std::int64_t after, std::int64_t up_to) {
  return marks.upper_bound(after) != marks.upper_bound(up_to);
}

std::int64_t last_mark(const std::set<std::int64_t>& marks, std::int64_t up_to) {
  const auto after = marks.upper_bound(up_to);
  return after == marks.begin() ? 0 : *std::prev(after);
}

Gravity gravity_for(const Complaint& complaint, const MeasuredTable& run) {
  if (complaint.known->gravity != Gravity::Obstacle) return complaint.known->gravity;
  return run.rows.empty() ? Gravity::Error : Gravity::Hint;
}

bool has_rows_after(const MeasuredTable& run, std::int64_t line) {
  return !run.rows.empty() && run.rows.back().line > line;
}

void offer(Complaint complaint, MeasuredTable& run) {
  const Gravity gravity = gravity_for(complaint, run);
  const bool went_on = has_rows_after(run, complaint.line) || run.run->finished;
  if (went_on && gravity >= Gravity::Aftermath) return;
  complaint.ended_run = run.rows.empty() || (!went_on && gravity != Gravity::Hint);
  if (!run.complaint) run.complaint = complaint;
  Complaint& kept = *run.complaint;
  // Ranks that are being stopped complain of each other.
  if (kept.known == &silence() || (gravity < gravity_for(kept, run) && kept.known->gravity != Gravity::Stop))
    std::swap(kept, complaint);
  kept.ended_run = kept.ended_run || complaint.ended_run;
  if (kept.host.empty() && kept.known->kind == complaint.known->kind) kept.host = complaint.host;
  // Once a run dies, its hosts only echo the first.
  if (kept.ended_run) {
    kept.further_hosts.clear();
  } else if (kept.known == complaint.known && !complaint.host.empty() && complaint.host != kept.host) {
    kept.further_hosts.insert(complaint.host);
  }
}

}  // namespace

bool ComplaintLog::read(std::string_view line, std::int64_t number) {
  line = line.substr(0, longest_complaint);
  // A title or a script's comment is nobody's complaint.
  const KnownComplaint* known =
      line.starts_with('#') && !contains(line, "invalid for") ? nullptr : recognise_complaint(line);
  if (known == nullptr) {
    if (found_.empty() || number > found_.back().line + lines_of_a_message) return false;
    Complaint& last = found_.back();
    if (last.host.empty()) last.host = labelled_host(line);
    if (last.adapter.empty() && contains(line, "Local device:")) last.adapter = first_adapter_in(line);
    return false;
  }
  // OSU asks for "exactly two" also where it has more, but then only once.
  if (contains(line, "requires exactly two") && ++calls_for_two_ == 1) return true;
  if (found_.size() < most_complaints) {
    found_.push_back({.known = known,
                      .line = number,
                      .text = quotation_of(line),
                      .host = complaining_host(line),
                      .adapter = first_adapter_in(line)});
  }
  return true;
}

MeasuredTable* ComplaintLog::run_of(const Complaint& complaint, MeasuredTable* above, MeasuredTable* below) const {
  const std::int64_t line = complaint.line;
  if (above != nullptr && has_rows_after(*above, line)) return above;
  if (above != nullptr && (has_between(commands_, above->line, line) || has_between(starts_, above->line, line)))
    above = nullptr;
  if (below != nullptr && has_between(commands_, line, below->line)) below = nullptr;
  const Gravity gravity = complaint.known->gravity;
  // A library gives its hints as it starts.
  if (gravity == Gravity::Hint || gravity == Gravity::Obstacle)
    return below != nullptr && (above == nullptr || !above->rows.empty()) ? below : above;
  // A benchmark ends the job itself once it has found wrong data.
  if (above != nullptr && (!above->run->finished || std::ranges::any_of(above->rows, &Sample::has_defects)))
    return above;
  return gravity == Gravity::Error && below != nullptr && !has_between(starts_, line, below->line) ? below : nullptr;
}

void ComplaintLog::assign(const std::string& file, std::span<MeasuredTable> tables,
                          std::vector<MeasuredTable>& without_rows) const {
  std::map<std::int64_t, MeasuredTable*> runs;
  for (MeasuredTable& table : tables) runs[table.line] = &table;
  for (MeasuredTable& table : without_rows) runs[table.line] = &table;
  // A job of more ranks may skip a benchmark at one, and go on.
  const bool has_idle_ranks =
      std::ranges::any_of(tables, [](const MeasuredTable& table) { return table.ranks == 1 && table.waiting > 0; });
  // By the last command, start or table before them. All refusals to run alone are one.
  std::map<std::int64_t, MeasuredTable> headless;
  for (const Complaint& complaint : found_) {
    const bool is_lone = complaint.known->kind == "single-rank";
    const auto next = runs.upper_bound(complaint.line);
    MeasuredTable* above = next == runs.begin() ? nullptr : std::prev(next)->second;
    MeasuredTable* run = is_lone ? nullptr : run_of(complaint, above, next == runs.end() ? nullptr : next->second);
    if (run == nullptr) {
      if (is_lone ? has_idle_ranks : complaint.known->gravity == Gravity::Rumour && !runs.empty()) continue;
      const std::int64_t since = std::max({above == nullptr ? 0 : above->line, last_mark(commands_, complaint.line),
                                           last_mark(starts_, complaint.line)});
      const MeasuredTable unnamed{.file = file, .line = complaint.line, .run = std::make_shared<const RunInfo>()};
      run = &headless.try_emplace(is_lone ? -1 : since, unnamed).first->second;
    }
    offer(complaint, *run);
  }
  for (auto& [since, run] : headless) without_rows.push_back(std::move(run));
}

}  // namespace collsim
