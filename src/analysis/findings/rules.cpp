#include "analysis/findings/rules.hpp"

#include <array>

#include "analysis/findings/trial.hpp"

namespace collsim {
namespace {

constexpr bool yields = true;
constexpr bool always = false;
constexpr std::string_view job_state = "sacct --jobs JOB --format JobID,State,ExitCode,Elapsed,Timelimit,MaxRSS";

/// The tests run in this order. The kinds of a log's complaints bring their own advice.
// clang-format off
constexpr std::array rules = std::to_array<Rule>({
    {"defects", test_defects, Scope::Every, always, Severity::Fault, Basis::Run,
     "Repeat it with another algorithm, another transport and other nodes to find which.",
     "ibqueryerrors; edac-util --report=full"},
    {"single-rank", nullptr, Scope::Every, always, Severity::Fault, Basis::Run,
     "Start it with the mpirun of the MPI that it was built with or, under Slurm, with srun --mpi=pmix or --mpi=pmi2.",
     "which mpirun; ldd PROGRAM | grep libmpi; srun --mpi=list"},
    {"table-stops", test_failure_rows, Scope::Mpi, always, Severity::Warning, Basis::Run,
     "Look for a time limit, a failed node, or a paste that was cut short.", job_state},
    {"int-overflow", nullptr, Scope::Mpi, always, Severity::Warning, Basis::Run},
    {"out-of-mem"},
    {"time-out", nullptr, Scope::Mpi, always, Severity::Note, Basis::Run,
     "Raise it with -time SECONDS, or run the large sizes alone with -msglog."},
    {"checked-build", nullptr, Scope::Mpi, always, Severity::Note, Basis::Run, "Measure with a normal build."},
    {"run-died", nullptr, Scope::Every, always, Severity::Fault, Basis::Run},
    {"link-error", nullptr, Scope::Every, always, Severity::Fault, Basis::Run},
    {"nvlink-error", nullptr, Scope::Every, always, Severity::Fault, Basis::Run},
    {"launch-error", nullptr, Scope::Every, always, Severity::Fault, Basis::Run},
    {"library-error", nullptr, Scope::Every, always, Severity::Fault, Basis::Run},
    {"locked-memory", nullptr, Scope::Every, always, Severity::Fault, Basis::Run},
    {"no-adapter", nullptr, Scope::Every, always, Severity::Fault, Basis::Run},

    {"shared-core", test_time_slices, Scope::Mpi, always, Severity::Fault, Basis::Figures,
     "Bind each rank to a core of its own (mpirun --bind-to core, srun --cpu-bind=cores), and check that the job has "
     "that many.",
     "mpirun -n 2 grep Cpus_allowed_list /proc/self/status"},
    {"gpu-buffers", test_gpu_buffers, Scope::Mpi, yields, Severity::Warning, Basis::Hardware,
     "Repeat it with host buffers. If that is fast, check the copy path: GPUDirect (nvidia_peermem, gdrcopy), and that "
     "GPU and adapter share a PCIe switch.",
     "lsmod | grep -E 'nvidia_peermem|gdrdrv'; nvidia-smi topo -m"},
    {"intra-node", test_placement, Scope::Pair, yields, Severity::Note, Basis::Figures,
     "For the network, start one rank on each of two nodes, or use IMB's -map.", pair_test},
    {"tcp", test_tcp, Scope::Pair, yields, Severity::Fault, Basis::Hardware, tcp_advice, tcp_check},
    {"slow-link", test_bandwidth, Scope::Pair, yields, Severity::Warning, Basis::Hardware,
     "Run ib_write_bw between the two nodes. If it is slow too, check the link's rate and width with ibstat, and the "
     "slot with lspci -vv (LnkSta); if not, check the library's provider.",
     "ib_write_bw -a    # on one node, and on the other: ib_write_bw -a HOST"},
    {"one-rail", nullptr, Scope::Every, yields, Severity::Warning, Basis::Hardware,
     "Check with ibstat that all ports are active, and that UCX_NET_DEVICES and UCX_MAX_RNDV_RAILS let the library use "
     "more than one.",
     "ibstat | grep -E 'CA |State|Rate'; ucx_info -c | grep -E 'NET_DEVICES|RNDV_RAILS'"},
    {"slow-shared-memory", nullptr, Scope::Pair, yields, Severity::Warning, Basis::Hardware,
     "Bind both ranks to one socket, and check that single-copy transfers are allowed. If one core really copies this "
     "slowly, set node.copy_bandwidth.",
     "cat /proc/sys/kernel/yama/ptrace_scope    # CMA needs 0"},
    {"slow-latency", test_latency, Scope::Pair, yields, Severity::Warning, Basis::Hardware,
     "Bind the ranks, set the performance governor, and limit deep C-states.",
     "ib_write_lat    # on one node, and on the other: ib_write_lat HOST"},

    {"tcp", test_sockets, Scope::Gpu},
    {"no-nvlink", test_nvlink_domain, Scope::Gpu, yields, Severity::Warning, Basis::Hardware,
     "If they share a rack, check that the IMEX service runs on each, and that NCCL_MNNVL_ENABLE is not 0.",
     "nvidia-imex-ctl -N; nvidia-smi -q | grep -A4 Fabric"},
    {"no-gpudirect", test_bus_bandwidth, Scope::Gpu, yields, Severity::Warning, Basis::Hardware,
     "Check that nvidia-peermem or DMA-BUF works, so that NCCL logs GDRDMA, and that ACS is off on the PCIe switches.",
     "lsmod | grep peermem; sudo lspci -vvv | grep ACSCtl; NCCL_DEBUG=INFO all_reduce_perf -b 1G -e 1G | grep GDRDMA"},
    {"slow-peer-access", nullptr, Scope::Gpu, yields, Severity::Warning, Basis::Hardware,
     "Check that NCCL_P2P_DISABLE is unset, that all NVLinks are up, and that PCIe ACS is off. If the GPUs have no "
     "NVSwitch, give --set gpu.nvlink=direct or none.",
     "nvidia-smi topo -m; nvidia-smi nvlink --status"},
    {"slow-latency", test_gpu_latency, Scope::Gpu, yields},

    {"slow-sizes", test_sizes, Scope::Every, yields, Severity::Warning, Basis::Figures,
     "Repeat those sizes. If they stay slow, try another algorithm or protocol there, and check the ports' error "
     "counters.",
     "ibqueryerrors"},
    {"too-fast", test_physical_limit, Scope::Mpi, always, Severity::Warning, Basis::Hardware,
     "Check --ppn, and name your network with --hardware or --platform.", "ibstat | grep -E 'CA |Rate'"},
    {"rank-spread", test_rank_spread, Scope::Mpi, always, Severity::Note, Basis::Figures,
     "If this persists, look for a slow or shared node, and check that ranks are pinned."},
    {"few-repetitions", test_sampling, Scope::Mpi, always, Severity::Note, Basis::Figures,
     "Raise IMB's -time and -iter, or repeat the run."},
    {"jump", test_shape_of_curve, Scope::Mpi, yields},
    {"algorithm-change"},
    {"protocol-change"},
    {"cache", nullptr, Scope::Mpi, yields, Severity::Note, Basis::Figures,
     "IMB's -off_cache -1 measures all sizes from memory."},
    {"slower-than-larger", nullptr, Scope::Mpi, yields, Severity::Note, Basis::Figures,
     "Repeat the run; if this persists, try moving the eager limit."},
    {"offload", test_offload, Scope::Mpi, always, Severity::Note, Basis::Figures,
     "Rerun with them off (in Open MPI: --mca coll ^hcoll,ucc) to tell."},
    {"progress", test_overlap, Scope::Mpi},
    {"slower-than-baseline", test_baseline, Scope::Every, always, Severity::Warning, Basis::Figures,
     "Compare the nodes, library and firmware of the two.", "mpirun --version; ibstat | grep -E 'Firmware|Rate'"},
    {"faster-than-baseline"},

    {"too-slow", nullptr, Scope::Mpi, yields, Severity::Warning, Basis::Hardware,
     "Check that --platform, --ppn and --library describe the run. Then test the network with a PingPong.", pair_test},
    {"cliff", nullptr, Scope::Mpi, yields, Severity::Warning, Basis::Hardware,
     "Force the algorithm of the faster side, which 'collsim run --algorithm all' helps to find. A pair test at full "
     "speed would clear the link.",
     pair_test},
    {"run-spread", nullptr, Scope::Every, always, Severity::Warning, Basis::Run,
     "Compare their nodes, bindings and settings, and whether the fabric was busy.",
     "sacct --jobs JOB,JOB --format JobID,Start,NodeList%60"},
    {"outlier", nullptr, Scope::Every, always, Severity::Warning, Basis::Figures,
     "Repeat those runs, and drain the nodes that stay slow. For runs on pairs, 'collsim locate' finds the node.",
     "ibstat; lspci -vv | grep LnkSta"},
    {"pass-mark", nullptr, Scope::Every, always, Severity::Fault, Basis::Figures,
     "Repeat those runs, and drain the nodes that stay slow.", "ibstat; lspci -vv | grep LnkSta"},
    {"inconclusive", nullptr, Scope::Every, always, Severity::Unknown, Basis::Hardware,
     "An earlier run on the same nodes would decide it: give it as --baseline."},
    {"not-judged", nullptr, Scope::Every, always, Severity::Unknown, Basis::Figures},
});
// clang-format on

bool is_in(Scope scope, const ComparedTable& compared, bool has_jobs) {
  if (scope == Scope::Every) return true;
  if (!has_jobs || (scope == Scope::Gpu) != (compared.table.tool == Tool::Nccl)) return false;
  return scope != Scope::Pair || (compared.table.is_one_pair() && compared.has_plain_times());
}

void examine(const ComparedTable& table, bool has_jobs, Inquiry& inquiry) {
  const std::size_t first = inquiry.cases.size();
  const auto is_alarm = [](const Case& one) {
    return one.finding.severity >= Severity::Warning && rule_of(one.finding.kind).basis != Basis::Run &&
           !one.finding.is_in_doubt;
  };
  for (const Rule& rule : rules) {
    if (rule.test == nullptr || !is_in(rule.scope, table, has_jobs)) continue;
    if (!rule.yields || std::ranges::none_of(std::span(inquiry.cases).subspan(first), is_alarm))
      rule.test(Examination(table, inquiry));
  }
}

}  // namespace

const Rule& rule_of(std::string_view kind) {
  const auto found = std::ranges::find(rules, kind, &Rule::kind);
  if (found == rules.end()) throw InternalError("no rule for the finding '{}'", kind);
  return *found;
}

void apply_rules(const std::vector<MeasuredTable>& runs, const Validation& validation, Inquiry& inquiry) {
  std::map<std::string, std::vector<const ComparedTable*>> by_machine;
  for (const ComparedTable& table : validation.tables) {
    examine(table, true, inquiry);
    if (table.table.tool != Tool::Nccl) by_machine[table.runs.machine_key(table.table)].push_back(&table);
  }
  for (const ComparedTable& table : validation.unsimulated) examine(table, false, inquiry);
  for (const auto& [key, tables] : by_machine) test_slow_tables(tables, inquiry);
  test_disagreeing_runs(validation.tables, inquiry);
  for (const ComparedTable& table : validation.tables) test_evidence(Examination(table, inquiry));
  test_single_ranks(runs, inquiry);
  test_peers(runs, inquiry);
  test_pass_mark(runs, inquiry);
  test_logs(runs, inquiry);
}

}  // namespace collsim
