#include "analysis/findings/trial.hpp"

#include <cmath>

namespace collsim {

FaultTrial::FaultTrial(const std::vector<const ComparedTable*>& tables, SimulationOptions options, Rows which)
    : options_(std::move(options)) {
  constexpr double most_messages_tried = 3e5;
  options_.engine = Engine::Flow;
  options_.approximate = true;
  for (const ComparedTable* table : tables) {
    std::vector<const ComparedRow*> rows = measured_rows(*table);
    if (which == Rows::Largest) {
      samples_.emplace_back(rows.end() - (rows.empty() ? 0 : 1), rows.end());
      continue;
    }
    std::erase_if(rows, [&](const ComparedRow* row) {
      Job job = row->prediction.job;
      const Work work = plan(job, options_).work;
      return work.messages == 0 || work.messages * work.calls > most_messages_tried;
    });
    // The middle sizes of a pair depend on the protocol, and say little about a fault.
    if (rows.size() > 3) rows = {rows.front(), rows[2 * rows.size() / 3], rows.back()};
    if (rows.size() == 3 && table->table.is_one_pair()) rows.erase(rows.begin() + 1);
    samples_.push_back(std::move(rows));
  }
}

std::vector<double> FaultTrial::misfits(const Change& change) const {
  std::vector<double> misfits(samples_.size(), no_fit);
  std::vector<Job> jobs;
  std::vector<Prediction> predictions;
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

Bytes FaultTrial::largest_size() const {
  Bytes largest;
  for (const std::vector<const ComparedRow*>& rows : samples_)
    largest = std::max(largest, rows.empty() ? no_bytes : rows.back()->bytes());
  return largest;
}

FaultTrial::Change with_damage(const Damage& damage) {
  return [damage](const Job& job) {
    Platform platform = job.machine->platform();
    damage(platform);
    Job damaged = job.on(platform);
    // NCCL chooses by the hardware that it finds.
    if (job.program->library->is_nccl()) damaged.loop().choice = job.program->library->choose(damaged.loop().shape());
    return damaged;
  };
}

}  // namespace collsim
