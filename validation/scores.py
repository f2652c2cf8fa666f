"""How far predictions are from measurements."""

import statistics
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from machines import Printed, Program, Row
from typical import ROOT

FORUM_FILE: Path = ROOT / "validation/forum-fdr/imb-3.2.4.txt"
FORUM_FLAGS: tuple[str, ...] = ("--method", "imb3", "--library", "openmpi-1.6", "--ppn", "16")


@dataclass(frozen=True)
class Score:
    """A prediction and the ends of its range, each over the measured time."""

    ratio: float
    low: float
    high: float

    @staticmethod
    def of(row: Row, printed: Printed) -> "Score":
        # The range is printed for t_max, and holds for the mean in proportion.
        ratio: float = row.ratio(printed)
        return Score(ratio, *(ratio * printed[end] / printed["t_max_us"] for end in ("t_low_us", "t_high_us")))

    @property
    def factor(self) -> float:
        return max(self.ratio, 1 / self.ratio)

    @property
    def width(self) -> float:
        return self.high / self.low


def ninetieth(values: list[float]) -> float:
    return statistics.quantiles(values, n=10, method="inclusive")[-1]


def factors(scores: list[Score]) -> str:
    found: list[float] = [score.factor for score in scores]
    return f"{statistics.median(found):.2f} / {ninetieth(found):.2f}"


def share_in_range(scores: list[Score]) -> float:
    return statistics.mean(score.low <= 1 <= score.high for score in scores)


def print_scores(groups: dict[str, list[Score]]) -> None:
    print("| | Rows | Factor | Median ratio | In the range | Width |\n" + "|---" * 6 + "|")
    for title, scores in groups.items():
        print(
            f"| {title} | {len(scores)} | {factors(scores)} | {statistics.median(score.ratio for score in scores):.2f} "
            f"| {share_in_range(scores):.0%} | {statistics.median(score.width for score in scores):.1f} |"
        )


def forum_errors(program: Program) -> dict[str, float]:
    """The median size of each table's errors, on the shipped fdr-fat-tree."""
    errors: dict[str, list[float]] = defaultdict(list)
    for row in program("validate", FORUM_FILE, *FORUM_FLAGS, "--engine", "flow")["rows"]:
        if row["error"] is not None and row["bytes"] > 0:
            errors[row["benchmark"]].append(abs(row["error"]))
    return {benchmark: statistics.median(some) for benchmark, some in errors.items()}
