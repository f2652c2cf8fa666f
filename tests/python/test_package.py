"""The Python package, against the program. The built package must be on PYTHONPATH."""

import csv
import inspect
import io
import json
import os
import random
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import nbformat
import numpy
import pytest
from nbclient import NotebookClient

import collsim

SOURCE = Path(__file__).resolve().parents[2]
FORUM = SOURCE / "validation/forum-fdr/imb-3.2.4.txt"
PINGPONG = SOURCE / "tests/cases/healthy-edr-pingpong.txt"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(*words):
    return subprocess.run([collsim.PREFIX / "bin/collsim", *map(str, words)], capture_output=True, text=True)


def assert_same_rows(result, *words):
    printed = list(csv.DictReader(io.StringIO(command(*words, "--format", "csv").stdout)))
    assert printed
    assert [list(row) for row in result.rows] == [list(row) for row in printed]
    for ours, theirs in zip(result.rows, printed, strict=True):
        for field, value in ours.items():
            assert value == (theirs[field] if isinstance(value, str) else json.loads(theirs[field] or "null")), field


def test_run_gives_the_rows_of_the_command():
    result = collsim.run(collective="allreduce", ranks=128, sizes=[4096, "1MiB"], set={"fabric.link": "EDR"})
    assert_same_rows(result, *"run --collective allreduce --ranks 128 --sizes 4096,1MiB --set fabric.link=EDR".split())
    assert result.fields["settings"]["overrides"] == {"fabric.link": "EDR"}
    assert str(result).startswith("Allreduce of 1 MiB on 128 ranks takes")


@pytest.mark.parametrize("seed", range(8))
def test_a_random_call_takes_the_time_of_the_command(seed):
    choose = random.Random(seed).choice
    call = {
        "platform": choose(["fdr-fat-tree", "hdr-fat-tree", "dgx-a100"]),
        "collective": choose(["allreduce", "allgather", "bcast", "alltoall"]),
        "ranks": choose([8, 24, 48]),
        "sizes": choose([4096, 65536, 1048576]),
        "engine": "flow",
    }
    changes = {"faults.slow_nodes": choose([0, 1]), "placement.policy": choose(["block", "scattered"])}
    words = [word for flag, value in call.items() for word in (f"--{flag}", value)]
    words += [word for key, value in changes.items() for word in ("--set", f"{key}={value}")]
    assert_same_rows(collsim.run(**call, set=changes), "run", *words)


def test_a_section_that_is_set_keeps_its_other_keys():
    call = {"collective": "allreduce", "ranks": 64, "sizes": "1MiB", "engine": "flow"}
    assert collsim.run(**call, set={"node": {"cores": 16}}).rows == collsim.run(**call).rows


def test_validate_gives_the_rows_of_the_command():
    result = collsim.validate(PINGPONG, platform="edr-fat-tree", ppn=1)
    assert_same_rows(result, "validate", PINGPONG, "--platform", "edr-fat-tree", "--ppn", 1)
    assert result.fields["verdict"]["status"] == "healthy"


def test_calibrate_gives_the_rows_and_the_file_of_the_command():
    result = collsim.calibrate([PINGPONG], platform="edr-fat-tree", ppn=1, output=Path("mine.yaml"))
    written = Path("mine.yaml").read_text()
    assert_same_rows(result, "calibrate", PINGPONG, "--platform", "edr-fat-tree", "--ppn", 1, "-o", "mine.yaml")
    assert Path("mine.yaml").read_text() == written


def test_sweep_gives_the_rows_of_the_command():
    assert collsim.sweep("topologies", ranks=32, output="ours", dry_run=True).rows == []
    result = collsim.sweep("topologies", ranks=32, draws=2, output="ours")
    assert_same_rows(result, "sweep", "topologies", "--ranks", 32, "--draws", 2, "-o", "theirs")


def test_the_other_commands_give_their_rows():
    assert_same_rows(collsim.read(FORUM), "read", FORUM)
    assert_same_rows(collsim.fit(PINGPONG, at=[30]), "fit", PINGPONG, "--at", 30)
    assert_same_rows(collsim.list("platforms"), "list", "platforms")
    assert_same_rows(collsim.topology(ranks=64), "topology", "--ranks", 64)
    assert_same_rows(collsim.locate(plan=True, nodes=4), "locate", "--plan", "--nodes", 4)
    Path("pairs.csv").write_text(
        "".join(f"n{a},n{b},1.2,{3000 if a == 0 else 6000}\n" for b in range(6) for a in range(b))
    )
    assert collsim.locate("pairs.csv").fields["verdict"]["status"] == "faulty"
    tuned = collsim.tune(collective="bcast", ranks=8, sizes=8)
    assert_same_rows(tuned, "tune", "--collective", "bcast", "--ranks", 8, "--sizes", 8)
    assert collsim.verify(collective="reduce", op="prod", values=[1, 2, 3, 4]).fields["result"] == 24
    profile = collsim.exec(collsim.PREFIX / "tests/behave", "bcast", 8, ranks=2)
    assert [row["function"] for row in profile.rows] == ["MPI_Bcast"]


def test_a_program_gathers_calls_replayed_and_scaled():
    subprocess.run(["mpicc.openmpi", "-o", "program", SOURCE / "tests/programs/recorded.c"], check=True)
    launcher = [SOURCE / "validation/openmpi/mpirun-local", "-np", 4, "./program"]
    collsim.record(*launcher, "balanced", 10, output="recorded")
    assert_same_rows(collsim.run("recorded"), "run", "recorded")
    collsim.workload("recorded", output="steps.yaml")
    assert {row["ranks"] for row in collsim.run("steps.yaml", ranks=8).rows} == {8}
    with pytest.raises(collsim.CheckFailed, match="status 7"):
        collsim.record(*launcher, "status", 7, output="failed")


# On `ideal`, the root receives 1000 and 3000 bytes one after the other, at 1 us and 1 ns per byte.
def test_python_values_are_spelt_as_flags():
    common = {"platform": "ideal", "engine": "flow", "explain": False, "seed": None}
    assert collsim.run(collective="gatherv", counts=numpy.array([0, 1000, 3000]), **common).rows[0]["t_max_us"] == 6
    assert collsim.run(collective="alltoallv", counts=[[0, 1000], [1000, 0]], **common).rows[0]["t_max_us"] == 2
    assert len(collsim.run(collective=("bcast", "reduce"), ranks=range(2, 5), sizes=numpy.int64(8), **common).rows) == 6
    prices = {"prices": {"switch": {"FDR": 1000}}, "fabric.oversubscription": [1], "fabric.sharp": True}
    assert collsim.topology(ranks=64, set=prices).fields["cost"] == 1000


def test_an_error_has_the_message_of_the_command():
    with pytest.raises(collsim.InputError) as raised:
        collsim.run(collective="allredcue")
    assert f"collsim: {raised.value}\n" == command("run", "--collective", "allredcue").stderr
    with pytest.raises(collsim.InputError, match="caf"):
        collsim.read(os.fsdecode(b"caf\xe9.txt"))
    with pytest.raises(TypeError, match="rank"):
        collsim.run(collective="bcast", rank=4)


def test_a_failed_check_raises_with_its_result():
    with pytest.raises(collsim.CheckFailed, match="faulty") as raised:
        collsim.validate(SOURCE / "tests/cases/tcp-ipoib-pingpong.txt", platform="edr-fat-tree", ppn=1, fail_on="fault")
    assert raised.value.result.fields["findings"][0]["kind"] == "tcp"
    with pytest.raises(collsim.CheckFailed, match="MPI_Abort"):
        collsim.exec(collsim.PREFIX / "tests/behave", "abort", ranks=2)


def test_a_result_is_a_data_frame_and_a_report():
    result = collsim.run(collective="bcast", ranks=4, sizes=[8, 16], engine="flow", report="r.html")
    assert list(result.to_pandas()["bytes"]) == [8, 16]
    assert result.html == Path("r.html").read_text()
    assert re.fullmatch(r"<iframe [^<>]*></iframe>", result._repr_html_())
    assert collsim.list()._repr_html_() is None


@pytest.mark.parametrize("engine", ["flow", "smpi"])
def test_other_threads_run_meanwhile_and_ctrl_c_stops_the_work(engine):
    # The timer can only fire if the GIL is free, and the run takes minutes.
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        collsim.run(collective="alltoall", algorithm="pairwise", ranks=16384, sizes="64KiB", engine=engine, force=True)
    assert time.monotonic() - start < 60
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)


def test_every_command_is_a_function_and_its_stub_is_current():
    names = re.findall(r"^## (\w+)", (SOURCE / "docs/flags.md").read_text(), re.M)
    assert names and set(names) <= set(collsim.__all__)
    assert [getattr(collsim, name).__name__ for name in names] == names
    assert "import_" in inspect.signature(collsim.topology).parameters
    stubs = subprocess.run([sys.executable, SOURCE / "scripts/python-stubs"], capture_output=True, text=True).stdout
    assert stubs == (SOURCE / "src/python/collsim/_commands.pyi").read_text(), "run scripts/python-stubs"


def test_the_code_of_the_manual_runs():
    blocks = re.findall(r"^```python\n(.*?)^```", (SOURCE / "docs/python.md").read_text(), re.M | re.S)
    names = {}
    exec("\n".join(blocks), names)
    assert names["result"].rows


def test_the_example_notebook_runs():
    notebook = nbformat.read(SOURCE / "examples/study.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, extra_arguments=["--HistoryManager.enabled=False"]).execute()
    kinds = [kind for cell in notebook.cells for output in cell.get("outputs", []) for kind in output.get("data", {})]
    assert "image/png" in kinds
    assert "text/html" in kinds
