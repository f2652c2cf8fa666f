import subprocess
import sys
from pathlib import Path

import pytest

import collsim
from collsim import step

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/own_algorithm.py"


def relay(call):
    place = (call.rank - call.root) % call.ranks
    if place > 0:
        yield step.receive(call.output, call.rank - 1)
    if place + 1 < call.ranks:
        yield step.send(call.output, call.rank + 1)


def time_of(algorithm, **flags):
    flags = {"collective": "bcast", "ranks": 64, "sizes": 1000, "platform": "ideal", **flags}
    return collsim.run(algorithm=algorithm, **flags).rows[0]["t_max_us"]


def test_the_example_verifies_and_races():
    output = subprocess.run([sys.executable, EXAMPLE], capture_output=True, text=True, check=True).stdout
    assert "ok: " in output and "is fastest" in output and "my-ring" in output


@pytest.mark.parametrize("engine", ["flow", "smpi"])
def test_a_relay_takes_its_closed_form(engine):
    # (P - 1)(alpha + n beta), with 1 us and 1 ns a byte.
    assert time_of(collsim.algorithm("bcast")(relay), engine=engine) == pytest.approx(63 * 2, rel=0.01)


@pytest.mark.parametrize("engine", ["flow", "smpi"])
def test_it_runs_in_a_workload_and_as_a_part_that_a_library_chooses(engine):
    collsim.algorithm("bcast")(relay)
    steps = [
        {"collective": "allreduce", "size": 1000, "group": 8, "algorithm": "reduce-bcast", "start": "a"},
        {"wait": "a"},
    ]

    def time_with(bcast):
        library = {"based_on": "openmpi-4.1", "rules": {"bcast": bcast, "ibcast": bcast, "reduce": "binomial"}}
        return collsim.run(workload=steps, ranks=16, platform="ideal", library=library, engine=engine).rows[0][
            "t_max_us"
        ]

    assert time_with("relay") - time_with("binomial") == pytest.approx((7 - 3) * 2, rel=0.02)


def test_verify_finds_a_wrong_result_and_uneven_blocks_work():
    @collsim.algorithm("allgatherv")
    def direct(call):
        yield step.copy(call.input, call.block(call.output, call.rank))
        for shift in range(1, call.ranks):
            yield step.post_receive(call.block(call.output, call.rank - shift), call.rank - shift)
            yield step.post_send(call.input, call.rank + shift)
        yield step.wait_all()

    @collsim.algorithm("allreduce")
    def selfish(call):
        yield step.copy(call.input, call.output)

    assert collsim.verify(algorithm=direct).fields["ok"]
    with pytest.raises(collsim.CheckFailed, match="WRONG"):
        collsim.verify(algorithm=selfish)


def test_a_sweep_does_not_keep_the_runs_of_an_earlier_version(tmp_path):
    def twice(call):
        yield from relay(call)
        yield from relay(call)

    scenario = {"collective": "bcast", "algorithm": "mine", "ranks": 8, "sizes": 1000, "platform": "ideal"}
    times = []
    for version in (relay, twice):
        collsim.algorithm("bcast", name="mine")(version)
        times.append(collsim.sweep(scenario, output=tmp_path).rows[0]["t_max_us"])
    assert times[1] > times[0]


@pytest.mark.parametrize(("command", "flags"), [("run", {}), ("run", {"engine": "smpi"}), ("verify", {})])
@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        (lambda call: [1 / 0], "on rank .*ZeroDivisionError"),
        (lambda call: ["send"], "not a step"),
        (lambda call: [step.wait_send()], "nothing to wait for"),
        (lambda call: [step.post_send(call.output, call.rank + 1)], "before it has waited"),
        (lambda call: [step.send(call.output.part(0, 10**9), 0)], "not within"),
        (lambda call: [step.receive(call.output, call.rank + 1)], "(?i)deadlock"),
        (
            lambda call: [step.exchange(call.output, call.rank + 1, call.scratch(0, 3), call.rank - 1)],
            "disagree on the size",
        ),
    ],
)
def test_a_mistake_is_named(command, flags, steps, cause):
    broken = collsim.algorithm("bcast", name="broken")(steps)
    with pytest.raises((collsim.InputError, collsim.CheckFailed), match=cause):
        getattr(collsim, command)(collective="bcast", algorithm=broken, ranks=4, **flags)


def test_what_cannot_be_is_refused():
    with pytest.raises(collsim.InputError, match="already"):
        collsim.algorithm("bcast", name="binomial")(relay)
    with pytest.raises(collsim.InputError, match="no formula"):
        time_of(collsim.algorithm("bcast")(relay), engine="hockney")
