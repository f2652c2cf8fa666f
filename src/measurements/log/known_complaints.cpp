// The texts are from the sources of UCX, Open MPI, MPICH, NCCL, nccl-tests, perftest and Slurm.

#include <array>
#include <boost/algorithm/string/split.hpp>

#include "core/text.hpp"
#include "measurements/log/complaint.hpp"

namespace collsim {
namespace {

constexpr std::string_view job_accounting = "sacct --jobs JOB --format JobID,State,ExitCode,Elapsed,Timelimit,MaxRSS";
constexpr std::string_view port_states = "ibstat; ibqueryerrors";
constexpr std::string_view kernel_log = "dmesg | grep -iE 'xid|mlx5|out of memory|segfault'";
constexpr std::string_view read_the_errors = "Read the job's error output, and dmesg on the node that it names.";

/// The first that matches counts, so the general ones come last.
constexpr std::array known_complaints = std::to_array<KnownComplaint>({
    {"invalid for 1 process|requires at least two processes|requires exactly two processes", Gravity::Error,
     "single-rank", "the benchmark refused to run on a single rank", "", ""},
    {"status=5 |error 5,|wr_flush_err|work request flushed|closed by remote peer|reset by peer|reset by remote peer|"
     "socket progress error|failed status 5:",
     Gravity::Aftermath, "run-died", "it lost its peer, so another rank failed first",
     "Look for the first error in the logs of the other hosts.", job_accounting},
    {"retry count exceeded|infiniband retry count|retry exceeded error|retry counter exceeded|status=12 |error 12,|"
     "ibv_wc_retry_exc_err|failed status 12:",
     Gravity::Error, "link-error",
     "the adapter ran out of retries (status 12), because the peer or the path to it stopped answering",
     "Check the ports and cables of both ends, and whether the peer died first. On RoCE, check the GID index too.",
     port_states},
    {"status=4 |error 4,|ibv_wc_loc_prot_err|local protection", Gravity::Error, "link-error",
     "the adapter was refused access to memory (status 4), often by PCIe ACS or the IOMMU",
     "Turn ACS off on the PCIe switches, and set the IOMMU to pass-through.", "sudo lspci -vvv | grep ACSCtl"},
    {"event: port error|ibv_event_port_err", Gravity::Error, "link-error", "the port went down during the run",
     "Check its cable and its switch port, and its count of LinkDowned.", port_states},
    {"async fatal event|got completion from peer|got completion with error|completion with error|error cqe|"
     "error polling lp cq|error polling hp cq",
     Gravity::Error, "link-error", "the adapter or one of its queues failed",
     "Check the adapter's state and firmware, and the kernel's log on that host.", "ibstat; dmesg | grep mlx5"},
    {"set max locked memory|memlock limit|rlimit_memlock|ibv_reg_mr failed|ibv_reg_mr_iova2 failed|ibv_create_qp "
     "failed|"
     "ibv_create_cq failed|couldn't allocate mr",
     Gravity::Obstacle, "locked-memory",
     "memory could not be registered, most often because the limit on locked memory is too low",
     "Make the limit unlimited, also for slurmd (LimitMEMLOCK=infinity) and in containers.", "srun sh -c 'ulimit -l'"},
    {"unable to find any relevant network interfaces|no active ports detected|error initializing an openfabrics|"
     "no openfabrics connection schemes",
     Gravity::Hint, "no-adapter", "Open MPI found no usable adapter, and used another transport",
     "Check that the host's port is active, and force the transport with --mca pml ucx, so that this is an error.",
     "ibstat; ucx_info -d | grep Transport"},
    {"is not available, please use one or more of|are not available, please use one or more of|no ib devices found|"
     "failed to open libibverbs|port number 1 state is down|ib device not found",
     Gravity::Obstacle, "no-adapter", "the adapter or transport that was asked for is missing or down",
     "Check that the port is active, and that the job or its container has /dev/infiniband.", port_states},
    {"addrinfo() failed|destination is unreachable|unable to reach each other|no active messages transport|"
     "ibv_modify_qp failed|failed to modify qp",
     Gravity::Error, "no-adapter", "the library found no transport or route that reaches its peer",
     "Check that the ports are active, and what FI_PROVIDER, UCX_TLS and the GID index select.",
     "ibstat; fi_info -l; ucx_info -d | grep Transport"},
    {"mixed local net device counts", Gravity::Error, "no-adapter", "one node has fewer adapters than the others",
     "Compare the active ports of all nodes.", port_states},
    {"no socket interface found|socketstartconnect: connect to|socketpollconnect: connect|warn connect to|"
     "couldn't connect to",
     Gravity::Error, "launch-error", "the processes could not connect over TCP to set the run up",
     "Check NCCL_SOCKET_IFNAME, the host names and the firewall.", "ip -brief address"},
    {"duplicate gpu detected|multiple ranks are using the same gpu|invalid device ordinal", Gravity::Error,
     "launch-error", "the ranks did not get one GPU each", "Start as many ranks on a node as it has GPUs.",
     "srun nvidia-smi -L"},
    {"error while creating shared memory segment", Gravity::Error, "launch-error", "/dev/shm is too small",
     "Enlarge it; in Docker, with --shm-size.", "df -h /dev/shm"},
    {"failed to bind nvlink sharp|is available but not working", Gravity::Error, "nvlink-error",
     "NVLink's switches could not be set up", "Check Fabric Manager and, between hosts, the IMEX service.",
     "systemctl status nvidia-fabricmanager nvidia-imex"},
    {"'out of memory'", Gravity::Error, "run-died", "a GPU's memory is full",
     "Lower -e, or check that no other process holds the GPUs' memory.", "nvidia-smi"},
    {"due to time limit|: test timeout", Gravity::Stop, "table-stops",
     "the run reached its time limit, so it probably hung, unless that limit was short",
     "Run it again, and if it stops again look at the ports' error counters.", job_accounting},
    {"due to node failure", Gravity::Error, "run-died", "a node failed", "Ask Slurm which one, and why.",
     "sinfo --list-reasons"},
    {"cancelled at|abort is already in progress|sending ctrl-c|interrupt (one more within", Gravity::Stop,
     "table-stops", "the run was cancelled, so it may have hung",
     "Run it again to its end, and if it stops again look at the ports' error counters.", job_accounting},
    {"oom-kill|oom_kill", Gravity::Error, "run-died", "the node ran out of memory",
     "Use smaller sizes or fewer ranks on a node.", job_accounting},
    {"caught signal|process received signal|signal 11|signal 6 |signal 7 |signal 4 |bad termination|an error occurred "
     "in mpi_|fatal error in pmpi_|fatal error in mpi_|fatal error in internal_",
     Gravity::Error, "run-died", "a rank crashed or was killed", read_the_errors, kernel_log},
    {"test nccl failure|test cuda failure|: test failure", Gravity::Aftermath, "run-died",
     "a call of NCCL or CUDA failed",
     "Run it again with NCCL_DEBUG=WARN, which names the cause, and check that host's GPUs, adapters and limit on "
     "locked memory.",
     "nvidia-smi; ibstat; ulimit -l; dmesg | grep -iE 'xid|mlx5'"},
    {"ucx  error|ucx error", Gravity::Error, "library-error", "UCX reported an error", read_the_errors, port_states},
    {"nccl warn|ucx  warn|ucx warn", Gravity::Hint, "library-error", "the library printed a warning", read_the_errors,
     port_states},
    {"exited with exit code|: killed|: terminated|: bus error|job step aborted|unable to create step|exited on signal|"
     "died from signal|mpi_abort|processes killed|process killed|job killed|"
     "exited with non-zero status|core dumped",
     Gravity::Aftermath, "run-died", "a rank ended with an error", read_the_errors, job_accounting},
    {"segmentation fault|out of memory|fatal error", Gravity::Rumour, "run-died", "a rank crashed", read_the_errors,
     job_accounting},
});

}  // namespace

const KnownComplaint* recognise_complaint(std::string_view line) {
  // A terminal's echo of Ctrl-C.
  const bool is_interrupt = line.starts_with("^C") || line.ends_with("^C");
  if (!is_interrupt && !contains(line, " ")) return nullptr;
  const std::string lower = is_interrupt ? "cancelled at" : lower_case(line);
  using Sign = std::pair<std::string_view, const KnownComplaint*>;
  static const std::vector<Sign> signs = [] {
    std::vector<Sign> all;
    for (const KnownComplaint& known : known_complaints) {
      std::vector<std::string_view> own;
      boost::split(own, known.signs, [](char letter) { return letter == '|'; });
      for (const std::string_view sign : own) all.emplace_back(sign, &known);
    }
    return all;
  }();
  const auto found = std::ranges::find_if(signs, [&](const Sign& sign) { return contains(lower, sign.first); });
  return found == signs.end() ? nullptr : found->second;
}

const KnownComplaint& silence() {
  static constexpr KnownComplaint no_rows{"",
                                          Gravity::Stop,
                                          "table-stops",
                                          "it printed no result, so it probably hung or never started",
                                          "Run it again, and keep its error output.",
                                          job_accounting};
  return no_rows;
}

}  // namespace collsim
