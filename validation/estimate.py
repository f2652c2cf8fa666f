#!/usr/bin/python3
"""Estimates the typical platforms' software costs and ranges from all measured machines, and again without each site.

It rewrites validation/estimates.json and the typical platforms. docs/accuracy.md explains the method.

The values are the same for all InfiniBand generations, except that one common factor makes the processors of FDR
clusters slower. Each has a log-normal prior with a spread of a factor of e. The fit minimises a Cauchy loss with a
scale of 15%, over 1474 rows of up to 2304 ranks. Each site is weighted by the square root of its number of rows, and a
row of 1024 ranks or more counts twice. The model is linearised around the stored estimate, and the estimates that leave
out one site all reuse the last linearisation.

A mechanism is in the model only if removing it worsens the predictions for sites that were left out. `neighbour_load`
matters most for random traffic. The main use of `lone_send_overhead` is that one set of values can then fit both
latencies and message rates. Slower reductions outside the cache did not help, and neither did neighbours on random
routes.

The ranges come from quantile regression on the errors at sites that were left out. They are fitted to hold 83%, since
they hold less of a new site.
"""

import argparse
import math
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from machines import BUILT_PROGRAM, LARGE_JOB, Printed, Program, Row
from measured import measured_rows
from range_fit import Error, Vector, fit_margins
from scipy.optimize import least_squares
from typical import COSTS, POOLED, Estimate, load_estimates, save_estimates, write_shipped_files

# An error beyond about 15% is more likely another algorithm or a cliff than a cost, and counts less and less.
USUAL_ERROR: float = 0.15
# A cost is expected within a factor of e of its prior.
PRIOR_SPREAD: float = 1.0
PROBE_FACTOR: float = 1.3
MOST_RANKS: int = 2304
LARGE_JOB_WEIGHT: float = 2
EXPECTED: Vector = np.array([cost.expected for cost in COSTS], dtype=float)


def is_evidence(row: Row) -> bool:
    """Every other size of the runs that simulate quickly. The v-variants would only count their twins twice."""
    table, size = row.table, row.size
    if table.benchmark in ("uniband", "osu_mbw_mr"):
        return size == 8
    # Each rank has a message in flight to every other, which takes long to simulate, and shows the adapter's limits.
    if (table.benchmark, size) in (("alltoall", 512), ("alltoallv", 8)):
        return table.nodes < 64 and table.ranks <= 900
    if table.benchmark in ("allgatherv", "alltoallv") or table.ranks > MOST_RANKS:
        return False
    if table.benchmark == "alltoall" and table.nodes >= 64:
        return table.nodes == 64 and table.ppn == 1 and size in (8, 32 << 10, 1 << 20, 2 << 20)
    if table.benchmark == "alltoall" and table.ranks > 400 and 200 <= size < 64 << 10:
        return False
    if table.benchmark == "allgather" and table.nodes * table.ppn > 1000 and table.nodes > 32:
        return False
    is_wanted: bool = row.is_scored or table.benchmark in ("pingpong", "osu_latency")
    is_wanted = is_wanted or (table.benchmark == "sendrecv" and table.nodes in (1, 8, 32))
    stride: int = 3 if table.ranks > 400 and table.ppn > 4 and table.benchmark == "allgather" else 2
    return is_wanted and (size.bit_length() + table.nodes.bit_length()) % stride == 0


def weights_of(rows: list[Row]) -> Vector:
    """A site with four times the rows counts twice as much. Large jobs are few, and what collsim is for."""
    counts: Counter[str] = Counter(row.site for row in rows)
    weights: Vector = np.array(
        [counts[row.site] ** -0.5 * (LARGE_JOB_WEIGHT if row.table.ranks >= LARGE_JOB else 1) for row in rows]
    )
    return weights / weights.mean()


def as_estimate(values: Vector) -> Estimate:
    return Estimate({cost.name: float(f"{value:.4g}") for cost, value in zip(COSTS, values, strict=True)})


def ratios(program: Program, rows: list[Row], values: Vector) -> Vector:
    """Simulated over measured."""
    printed: dict[Row, Printed] = program.predict(rows, as_estimate(values), most_ranks_in_full=0)
    return np.array([row.ratio(printed[row]) for row in rows])


@dataclass(frozen=True)
class LinearModel:
    """Each row's time near `values`: a sum of shares, each of which grows in proportion to one cost."""

    rows: list[Row]
    values: Vector
    ratios: Vector
    shares: Vector

    @staticmethod
    def around(program: Program, rows: list[Row], values: Vector) -> "LinearModel":
        base: Vector = ratios(program, rows, values)
        probes: Vector = values * np.where(np.eye(len(COSTS)) > 0, PROBE_FACTOR, 1)
        shares: Vector = np.array([ratios(program, rows, probe) / base - 1 for probe in probes]).T / (PROBE_FACTOR - 1)
        return LinearModel(rows, values, base, shares)

    def ratios_at(self, values: Vector) -> Vector:
        return self.ratios * np.maximum(0.05, 1 + self.shares @ (values / self.values - 1))

    def fit(self, left_out: str = "", without: str = "") -> Vector:
        """The most probable costs, from all sites but one, with one cost held at zero."""
        used: list[int] = [nth for nth, row in enumerate(self.rows) if row.site != left_out]
        weights: Vector = weights_of([self.rows[nth] for nth in used])
        is_free: Vector = np.array([cost.name != without for cost in COSTS])

        def residuals(logarithms: Vector) -> Vector:
            errors: Vector = np.log(self.ratios_at(is_free * np.exp(logarithms))[used])
            cauchy: Vector = np.sign(errors) * np.sqrt(weights * np.log1p((errors / USUAL_ERROR) ** 2))
            return np.concatenate([cauchy, (logarithms - np.log(EXPECTED)) / PRIOR_SPREAD])

        return is_free * np.exp(least_squares(residuals, np.log(self.values)).x)


def converge(program: Program, rows: list[Row], rounds: int) -> LinearModel:
    """It starts from the stored estimate."""
    stored: dict[str, float] = load_estimates()[POOLED].values
    values: Vector = np.array([stored.get(cost.name, cost.expected) for cost in COSTS], dtype=float)
    for nth in range(rounds):
        model: LinearModel = LinearModel.around(program, rows, values)
        print(f"round {nth + 1}: {len(rows)} rows are off by a factor of {spread(model.ratios)}", flush=True)
        values = model.fit()
    return model


def spread(found: Vector) -> str:
    median, ninetieth = np.exp(np.quantile(np.abs(np.log(found)), [0.5, 0.9]))
    return f"{median:.2f} / {ninetieth:.2f}"


def report_ablations(model: LinearModel, sites: list[str]) -> None:
    """Each optional cost is taken out, the others are estimated again without a site, and that site is predicted."""
    is_large: Vector = np.array([row.table.ranks >= LARGE_JOB for row in model.rows])
    print(f"\n| Without | All rows | {LARGE_JOB} ranks or more |\n|---|---|---|")
    for name in ["nothing", *(cost.name for cost in COSTS if cost.is_optional)]:
        errors: Vector = np.zeros(len(model.rows))
        for site in sites:
            is_left_out: Vector = np.array([row.site == site for row in model.rows])
            errors[is_left_out] = np.abs(np.log(model.ratios_at(model.fit(site, name))))[is_left_out]
        print(f"| {name} | {math.exp(errors.mean()):.3f} | {math.exp(errors[is_large].mean()):.3f} |", flush=True)


def blind_errors(program: Program, rows: list[Row], estimates: dict[str, Estimate]) -> dict[str, list[Error]]:
    errors: dict[str, list[Error]] = {}
    weights: dict[Row, float] = dict(zip(rows, weights_of(rows), strict=True))
    for site in sorted({row.site for row in rows}):
        print(f"simulating {site}", flush=True)
        errors[site] = [
            Error(
                row.table.nodes, tuple((printed["range_wider_for"] or "").split()), 1 / row.ratio(printed), weights[row]
            )
            for row, printed in program.predict([row for row in rows if row.site == site], estimates[site]).items()
        ]
    return errors


def add_ranges(estimates: dict[str, Estimate], errors: dict[str, list[Error]]) -> float:
    """Returns the share of rows within ranges that were fitted without their site."""
    for left_out, estimate in estimates.items():
        others: list[Error] = [error for site, some in errors.items() if site != left_out for error in some]
        estimates[left_out] = replace(estimate, margins=fit_margins(others))
    return np.mean([error.is_within(estimates[site].margins) for site, some in errors.items() for error in some])


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the measurements")
    parser.add_argument("--rounds", type=int, default=2, help="of linearising; with 0, only the ranges change")
    parser.add_argument("--program", type=Path, default=BUILT_PROGRAM)
    options: argparse.Namespace = parser.parse_args()
    program: Program = Program(options.program)
    rows: list[Row] = measured_rows(program, options.folder)
    sites: list[str] = sorted({row.site for row in rows})
    if options.rounds > 0:
        model: LinearModel = converge(program, [row for row in rows if is_evidence(row)], options.rounds)
        save_estimates({name: as_estimate(model.fit(name)) for name in [POOLED, *sites]})
        report_ablations(model, sites)
    estimates: dict[str, Estimate] = load_estimates()
    coverage: float = add_ranges(estimates, blind_errors(program, [row for row in rows if row.is_scored], estimates))
    save_estimates(estimates)
    write_shipped_files(estimates[POOLED], coverage)
    print(f"The ranges contain {coverage:.1%} of the rows of the sites left out. Rebuild to ship the new values.")


if __name__ == "__main__":
    main()
