"""Fits a platform's `ranges` to the errors of predictions, by quantile regression."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import OptimizeResult, linprog

Vector = NDArray[np.float64]
Margins = dict[str, tuple[float, float]]

# Ranges that hold this share of the sites they were fitted to hold about 80% of another.
SHARE_IN_RANGE: float = 0.83
REASONS: tuple[str, ...] = ("all_to_all", "beyond_leaf", "algorithm_change", "unknown_library")
TERMS: tuple[str, ...] = ("usual", "per_doubling", *REASONS)
# Few machines show what a site's own thresholds and allocations do, so these two widen a range by at least this much.
LEAST_MARGINS: dict[str, float] = {"beyond_leaf": 1.05, "algorithm_change": 1.05}


@dataclass(frozen=True)
class Error:
    nodes: int
    reasons: tuple[str, ...]
    measured_over_predicted: float
    weight: float

    @property
    def terms(self) -> list[float]:
        return [1.0, math.log2(self.nodes), *(float(reason in self.reasons) for reason in REASONS)]

    def is_within(self, margins: Margins) -> bool:
        low, high = np.exp(np.array(self.terms) @ np.log([margins[term] for term in TERMS]))
        return bool(1 / low <= self.measured_over_predicted <= high)


def upper_quantile(terms: Vector, values: Vector, weights: Vector) -> Vector:
    """Minimises the pinball loss, as a linear program in the coefficients and each row's excess and shortfall."""
    quantile: float = (1 + SHARE_IN_RANGE) / 2
    rows: int = len(values)
    found: OptimizeResult = linprog(
        np.concatenate([np.zeros(len(TERMS)), quantile * weights, (1 - quantile) * weights]),
        A_eq=sparse.hstack([terms, sparse.eye(rows), -sparse.eye(rows)]),
        b_eq=values,
        bounds=[(math.log(LEAST_MARGINS.get(term, 1)), None) for term in TERMS] + [(0, None)] * (2 * rows),
    )
    return found.x[: len(TERMS)]


def fit_margins(errors: list[Error]) -> Margins:
    terms: Vector = np.array([error.terms for error in errors])
    values: Vector = np.log([error.measured_over_predicted for error in errors])
    weights: Vector = np.array([error.weight for error in errors])
    low, high = (np.exp(upper_quantile(terms, sign * values, weights)) for sign in (-1, 1))
    return {term: (round(low[nth], 2), round(high[nth], 2)) for nth, term in enumerate(TERMS)}
