"""Builds and starts programs under a real MPI library, on this computer alone, which it takes for several nodes."""

import ctypes
import os
import signal
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

HERE: Path = Path(__file__).resolve().parent
SOURCES: dict[str, Path] = {
    "semantics": HERE / "semantics.c",
    "every_collective": HERE.parent / "tests/programs/every_collective.c",
    "oracle": HERE / "openmpi/oracle.cpp",
}
MONITORING: list[str] = ["--mca", "pml", "ob1,monitoring", "--mca", "pml_monitoring_enable", "1"]
SECONDS_PER_RUN: int = 90
# Open MPI's daemons refuse loopback. The address is from the range for documentation.
INTERFACE: str = "nodes0"
ADDRESS: str = "192.0.2.1/24"


def enter_own_network() -> None:
    """From here on, this process and its children can reach nothing but each other."""
    new_user: int = 0x10000000
    new_network: int = 0x40000000
    user: int = os.getuid()
    group: int = os.getgid()
    if ctypes.CDLL(None, use_errno=True).unshare(new_network | (new_user if user else 0)) != 0:
        raise SystemExit(f"cannot make a network namespace: {os.strerror(ctypes.get_errno())}")
    if user:
        for name, text in ("setgroups", "deny"), ("uid_map", f"0 {user} 1"), ("gid_map", f"0 {group} 1"):
            Path("/proc/self", name).write_text(text)
    steps: str = (
        f"link set lo up\nlink add {INTERFACE} type veth peer name nodes1\n"
        f"address add {ADDRESS} dev {INTERFACE}\nlink set {INTERFACE} up\nlink set nodes1 up\n"
    )
    subprocess.run(["ip", "-batch", "-"], input=steps, text=True, check=True)


def output_of(command: list[str | Path], environment: dict[str, str] | None = None) -> str:
    return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


@dataclass(frozen=True)
class Settings:
    variables: dict[str, str] = field(default_factory=dict)
    flags: tuple[str, ...] = ()


class RunFailed(Exception):
    pass


class RealMpi:
    """`kind` is as `tune --export` takes it. Without a `prefix` it is Debian's package."""

    def __init__(self, kind: str, prefix: Path | None, folder: Path) -> None:
        self.kind: str = kind
        self.prefix: Path | None = prefix
        self.folder: Path = folder
        self.name: str = prefix.name if prefix else f"the system's {kind}"
        self.has_ucx: bool = kind == "mpich" and (not prefix or "ucx" in self.device())
        self.build()

    def device(self) -> str:
        lines: list[str] = output_of([f"{self.prefix}/bin/mpichversion"]).splitlines()
        return next(line for line in lines if line.startswith("MPICH Device"))

    def build(self) -> None:
        # Intel MPI's runtime has no headers, but shares MPICH's ABI.
        package: str = "ompi-c" if self.kind == "openmpi" else "mpich"
        headers: list[str] = [f"-I{self.prefix}/include"]
        if not self.prefix or not (self.prefix / "include/mpi.h").exists():
            headers = output_of(["pkg-config", "--cflags-only-I", package]).split()
        links: list[str | Path] = [f"-L{self.prefix}/lib", f"-Wl,-rpath,{self.prefix}/lib", "-lmpi"]
        if not self.prefix:
            links = [
                *output_of(["pkg-config", "--libs-only-L", package]).split(),
                "-lmpi" if self.kind == "openmpi" else "-lmpich",
            ]
        if self.kind != "openmpi":
            output_of(["cc", *headers, "-c", "-o", self.folder / "monitor.o", HERE / "mpich/monitor.c"])
            links.insert(0, self.folder / "monitor.o")
        for name, source in SOURCES.items():
            compiler: list[str] = ["cc"]
            if source.suffix == ".cpp":
                compiler = ["c++", "-std=c++20", "-DMPICH_SKIP_MPICXX", "-DOMPI_SKIP_MPICXX"]
            output_of([*compiler, *headers, "-rdynamic", "-o", self.folder / name, source, *links])

    def nodes(self, ranks: int, ppn: int) -> int:
        """Debian's Open MPI runs without a namespace, and so on one node."""
        return 1 if self.kind == "openmpi" and not self.prefix else ranks // ppn

    def launcher(self, ranks: int, ppn: int) -> tuple[list[str | Path], dict[str, str]]:
        nodes: range = range(ranks // ppn)
        mpiexec: str = f"{self.prefix}/bin/mpiexec"
        sockets: dict[str, str] = {"FI_PROVIDER": "tcp", "FI_TCP_IFACE": "lo"}
        if self.kind == "mpich":
            cliques: dict[str, str] = {"MPIR_CVAR_NUM_CLIQUES": str(len(nodes)), "MPIR_CVAR_CLIQUES_BY_BLOCK": "1"}
            ucx: dict[str, str] = {"MPIR_CVAR_CH4_NETMOD": "ucx", "UCX_TLS": "self,posix"}
            return (
                [mpiexec if self.prefix else "mpiexec.mpich", "-launcher", "fork", "-localhost", "127.0.0.1"],
                cliques | (ucx if self.has_ucx else sockets),
            )
        if self.kind == "intel":
            hosts: str = ",".join(f"127.0.0.{node + 2}" for node in nodes)
            return [mpiexec, "-localhost", "127.0.0.1", "-hosts", hosts, "-ppn", str(ppn)], sockets | {
                "I_MPI_ROOT": str(self.prefix),
                "I_MPI_FABRICS": "shm:ofi",
                "I_MPI_HYDRA_BOOTSTRAP": "ssh",
                "I_MPI_HYDRA_BOOTSTRAP_EXEC": str(HERE / "local-ssh"),
                "I_MPI_PIN": "0",
                "I_MPI_THREAD_YIELD": "2",
                "I_MPI_SPIN_COUNT": "1",
                "LD_LIBRARY_PATH": f"{self.prefix}/lib:{self.prefix}/lib/libfabric",
                "FI_PROVIDER_PATH": str(next(Path(f"{self.prefix}/lib").rglob("libtcp-fi.so")).parent),
            }
        if not self.prefix:
            return [HERE / "openmpi/mpirun-local"], {}
        return [
            mpiexec,
            "--allow-run-as-root",
            "--bind-to",
            "none",
            "--prtemca",
            "plm_ssh_agent",
            HERE / "local-ssh",
            "--prtemca",
            "plm_ssh_no_tree_spawn",
            "1",
            "--host",
            ",".join(f"node{node}:{ppn}" for node in nodes),
            "--mca",
            "btl",
            "self,sm,tcp",
            "--mca",
            "btl_tcp_if_include",
            INTERFACE,
            "--mca",
            "mpi_yield_when_idle",
            "1",
        ], {}

    def run(self, program: str, arguments: list[str], ranks: int, ppn: int, settings: Settings) -> str:
        """Returns the program's output. Raises RunFailed."""
        launcher, variables = self.launcher(ranks, ppn)
        if self.kind == "openmpi":
            # Monitoring crashes on some of the other programs' communicators.
            launcher += MONITORING if program == "oracle" else ["--mca", "pml", "ob1"]
        command: list[str | Path] = [*launcher, *settings.flags, "-n", str(ranks), self.folder / program, *arguments]
        with subprocess.Popen(
            command,
            env=os.environ | variables | settings.variables,
            cwd=self.folder,
            text=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                output, errors = process.communicate(timeout=SECONDS_PER_RUN)
            except subprocess.TimeoutExpired:
                raise RunFailed(f"no end after {SECONDS_PER_RUN} s") from None
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGTERM)
        if process.returncode != 0:
            lines: list[str] = [line for line in (output + errors).splitlines() if any(map(str.isalpha, line))]
            raise RunFailed(f"status {process.returncode}: {' '.join(lines[:2])[:200]}")
        return output
