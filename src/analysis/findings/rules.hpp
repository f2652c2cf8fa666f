#pragma once

#include "analysis/findings/examination.hpp"

// The table of findings. docs/diagnosis.md explains each row.
namespace collsim {

/// The tables that a test is given.
enum class Scope : std::uint8_t { Every, Mpi, Pair, Gpu };
/// What a finding rests on.
enum class Basis : std::uint8_t {
  /// How one run ended.
  Run,
  /// The measured times alone.
  Figures,
  /// What is expected of the hardware.
  Hardware
};

struct Rule {
  std::string_view kind;
  /// Null if another kind's test finds it, or a test of several tables.
  void (*test)(const Examination&) = nullptr;
  Scope scope = Scope::Every;
  /// Whether the test is left out once the table has an alarm. A broken machine's curve has the shape of its fault.
  bool yields = false;
  Severity severity = Severity::Note;
  Basis basis = Basis::Figures;
  std::string_view advice;
  /// What would confirm it.
  std::string_view command;
};

/// Throws InternalError for a kind that the table lacks.
[[nodiscard]] const Rule& rule_of(std::string_view kind);

/// Applies every test to the runs, and to the tables that they were combined into.
void apply_rules(const std::vector<MeasuredTable>& runs, const Validation& validation, Inquiry& inquiry);

/// Joins the cases of one cause into findings, orders those, and gives the verdict.
void conclude(Inquiry& inquiry, Validation& validation);

// The tests of one table.
void test_defects(const Examination& examination);
void test_failure_rows(const Examination& examination);
void test_time_slices(const Examination& examination);
void test_gpu_buffers(const Examination& examination);
void test_placement(const Examination& examination);
void test_tcp(const Examination& examination);
void test_bandwidth(const Examination& examination);
void test_latency(const Examination& examination);
void test_sockets(const Examination& examination);
void test_nvlink_domain(const Examination& examination);
void test_bus_bandwidth(const Examination& examination);
void test_gpu_latency(const Examination& examination);
void test_sizes(const Examination& examination);
void test_physical_limit(const Examination& examination);
void test_rank_spread(const Examination& examination);
void test_sampling(const Examination& examination);
void test_shape_of_curve(const Examination& examination);
void test_offload(const Examination& examination);
void test_overlap(const Examination& examination);
void test_baseline(const Examination& examination);
/// Last of all: whether a table with no finding has earned its health.
void test_evidence(const Examination& examination);

// The tests of several.
/// Tables of one run of one machine against their ranges. The slow ones are explained by known faults, or by others.
void test_slow_tables(const std::vector<const ComparedTable*>& tables, Inquiry& inquiry);
void test_disagreeing_runs(const std::vector<ComparedTable>& tables, Inquiry& inquiry);
void test_single_ranks(const std::vector<MeasuredTable>& runs, Inquiry& inquiry);
/// The logs' errors, and runs that stop early. A warning in a log takes over the findings on its slow times.
void test_logs(const std::vector<MeasuredTable>& runs, Inquiry& inquiry);
void test_peers(const std::vector<MeasuredTable>& runs, Inquiry& inquiry);
/// Throws InputError if no run has what the mark is for.
void test_pass_mark(const std::vector<MeasuredTable>& runs, Inquiry& inquiry);

/// Whether a row is quicker than its node's links allow. It needs no simulation.
[[nodiscard]] bool beats_its_links(const ComparedTable& table);
/// Whether the baseline has any of the table's sizes.
[[nodiscard]] bool has_baseline(const ComparedTable& table, const Inquiry& inquiry);

}  // namespace collsim
