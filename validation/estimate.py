#!/usr/bin/python3
"""Estimates the typical platforms' software costs and ranges from all measured machines, and again without each site.

It rewrites validation/estimates.json and the typical platforms. docs/accuracy.md explains the method.
"""

import argparse
import math
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from machines import BUILT_PROGRAM, Printed, Program, Row, measured_rows
from range_fit import Error, Vector, fit_margins
from scipy.optimize import least_squares
from typical import COSTS, POOLED, Estimate, load_estimates, save_estimates, write_shipped_files

# An error beyond about 15% is more likely another algorithm or a cliff than a cost, and counts less and less.
USUAL_ERROR: float = 0.15
# A cost is expected within a factor of e of its prior.
PRIOR_SPREAD: float = 1.0
PROBE_FACTOR: float = 1.3
ROUNDS: int = 3
MOST_RANKS: int = 520
EXPECTED: Vector = np.array([cost.expected for cost in COSTS], dtype=float)


def is_evidence(row: Row) -> bool:
    """Every other size of the runs that simulate quickly. The v-variants would only count their twins twice."""
    table, size = row.table, row.size
    if table.ranks > MOST_RANKS:
        return False
    if table.benchmark in ("uniband", "osu_mbw_mr"):
        return size == 8
    is_linear_alltoall: bool = table.benchmark == "alltoall" and 200 <= size < 3000
    if is_linear_alltoall and table.ranks > 500 and table.machine.library == "openmpi-1.6":
        return False
    is_wanted: bool = table.benchmark in ("allgather", "alltoall", "allreduce", "bcast", "pingpong", "osu_latency")
    is_wanted = is_wanted or (table.benchmark == "sendrecv" and table.nodes in (1, 8))
    return is_wanted and (size.bit_length() + table.nodes.bit_length()) % 2 == 0 and size <= 4 << 20


def weights_of(rows: list[Row]) -> Vector:
    """A site with four times the rows counts twice as much."""
    counts: Counter[str] = Counter(row.site for row in rows)
    weights: Vector = np.array([counts[row.site] ** -0.5 for row in rows])
    return weights / weights.mean()


def as_estimate(values: Vector) -> Estimate:
    return Estimate({cost.name: float(f"{value:.4g}") for cost, value in zip(COSTS, values, strict=True)})


def ratios(program: Program, rows: list[Row], values: Vector) -> Vector:
    """Simulated over measured."""
    printed: dict[Row, Printed] = program.predict(rows, as_estimate(values))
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

    def fit(self, left_out: str = "", without: str = "") -> Vector:
        """The most probable costs, from all sites but one, with one cost held at zero."""
        used: list[int] = [nth for nth, row in enumerate(self.rows) if row.site != left_out]
        weights: Vector = weights_of([self.rows[nth] for nth in used])
        is_free: Vector = np.array([cost.name != without for cost in COSTS])

        def residuals(logarithms: Vector) -> Vector:
            growth: Vector = is_free * np.exp(logarithms) / self.values - 1
            errors: Vector = np.log(self.ratios[used] * np.maximum(0.05, 1 + self.shares[used] @ growth))
            cauchy: Vector = np.sign(errors) * np.sqrt(weights * np.log1p((errors / USUAL_ERROR) ** 2))
            return np.concatenate([cauchy, (logarithms - np.log(EXPECTED)) / PRIOR_SPREAD])

        return is_free * np.exp(least_squares(residuals, np.log(self.values)).x)


def converge(program: Program, rows: list[Row]) -> LinearModel:
    values: Vector = EXPECTED
    for nth in range(ROUNDS):
        model: LinearModel = LinearModel.around(program, rows, values)
        print(f"round {nth + 1}: {len(rows)} rows are off by a factor of {spread(model.ratios)}", flush=True)
        values = model.fit()
    return model


def spread(found: Vector) -> str:
    median, ninetieth = np.exp(np.quantile(np.abs(np.log(found)), [0.5, 0.9]))
    return f"{median:.2f} / {ninetieth:.2f}"


def report_ablations(program: Program, model: LinearModel, sites: list[str]) -> None:
    """Each optional cost is taken out, the others are estimated again without a site, and that site is simulated."""
    print(f"\n| Without | All | {' | '.join(sites)} |\n" + "|---" * (len(sites) + 2) + "|")
    for name in ["nothing", *(cost.name for cost in COSTS if cost.is_optional)]:
        found: list[Vector] = [
            ratios(program, [row for row in model.rows if row.site == site], model.fit(site, name)) for site in sites
        ]
        cells: list[str] = [f"{math.exp(np.abs(np.log(some)).mean()):.3f}" for some in [np.concatenate(found), *found]]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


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
    parser.add_argument("--ranges-only", action="store_true", help="keep the stored costs")
    parser.add_argument("--program", type=Path, default=BUILT_PROGRAM)
    options: argparse.Namespace = parser.parse_args()
    program: Program = Program(options.program)
    rows: list[Row] = measured_rows(program, options.folder)
    sites: list[str] = sorted({row.site for row in rows})
    if not options.ranges_only:
        model: LinearModel = converge(program, [row for row in rows if is_evidence(row)])
        save_estimates({name: as_estimate(model.fit(name)) for name in [POOLED, *sites]})
        report_ablations(program, model, sites)
    estimates: dict[str, Estimate] = load_estimates()
    coverage: float = add_ranges(estimates, blind_errors(program, [row for row in rows if row.is_scored], estimates))
    save_estimates(estimates)
    write_shipped_files(estimates[POOLED], coverage)
    print(f"The ranges contain {coverage:.1%} of the rows of the sites left out. Rebuild to ship the new values.")


if __name__ == "__main__":
    main()
