"""Predicts how long MPI and NCCL collectives take on a cluster, and checks benchmark results.

Each command of the program `collsim` is a function here, with its flags as keyword arguments:

    collsim.run(collective="allreduce", ranks=128, sizes=[4096], set={"fabric.link": "EDR"}).rows
"""

from collsim import step
from collsim._algorithms import Algorithm, Call, algorithm
from collsim._commands import (
    calibrate,
    completion,
    exec,
    fit,
    list,
    locate,
    manual,
    read,
    record,
    run,
    sweep,
    topology,
    tune,
    validate,
    verify,
    workload,
)
from collsim._native import InputError, InternalError, version
from collsim._place import PREFIX
from collsim._result import CheckFailed, Result

__version__: str = version
__all__ = [
    "PREFIX",
    "Algorithm",
    "Call",
    "CheckFailed",
    "InputError",
    "InternalError",
    "Result",
    "algorithm",
    "calibrate",
    "completion",
    "exec",
    "fit",
    "list",
    "locate",
    "manual",
    "read",
    "record",
    "run",
    "step",
    "sweep",
    "topology",
    "tune",
    "validate",
    "verify",
    "workload",
]
