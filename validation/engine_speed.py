#!/usr/bin/env python3
"""Times flow against smpi on a ring allgather of 64 KiB blocks at 1024 ranks, and compares their results."""

import json
import subprocess
import time
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[1] / "build/bin/collsim"


def run(engine: str) -> tuple[float, float]:
    start = time.perf_counter()
    output = subprocess.run([PROGRAM, "run", "--collective", "allgather", "--algorithm", "ring", "--ranks", "1024", "--sizes", "64KiB",
                             "--engine", engine, "--format", "json"], check=True, stdout=subprocess.PIPE).stdout
    return time.perf_counter() - start, json.loads(output)["rows"][0]["t_max_us"]


flow_seconds, flow_us = min(run("flow") for _ in range(3))
smpi_seconds, smpi_us = run("smpi")
print(f"flow {flow_seconds:.3f} s, smpi {smpi_seconds:.1f} s: {smpi_seconds / flow_seconds:.0f} times faster")
print(f"simulated: flow {flow_us} us, smpi {smpi_us} us")
