"""The software costs of the typical platforms: what each one means, and which keys it sets."""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

ROOT: Path = Path(__file__).resolve().parents[1]
# What estimate.py found: the pooled estimate, and one without each site.
ESTIMATES: Path = ROOT / "validation/estimates.json"
POOLED: str = "pooled"
PLATFORMS: tuple[str, ...] = ("fdr-fat-tree", "edr-fat-tree", "hdr-fat-tree", "ndr-fat-tree")
# The others are based on this one, and state only what differs.
BASE: str = "hdr-fat-tree"


@dataclass(frozen=True)
class Cost:
    """A time is in ns. A copy is its time over that at `node.copy_bandwidth`. Any other kind is added to 1."""

    name: str
    kind: Literal["time", "copy", "loss", "load", "factor"]
    # The middle of its prior.
    expected: float
    keys: tuple[str, ...] = ()
    # Whether the processors and drivers of the FDR years take longer for it.
    is_slower_on_fdr: bool = False
    # Whether the model makes sense without it.
    is_optional: bool = False


def both_ends(transport: str) -> tuple[str, ...]:
    return f"messages.{transport}.send_overhead", f"messages.{transport}.receive_overhead"


COSTS: list[Cost] = [
    Cost("network overhead", "time", 150, both_ends("inter_node"), is_slower_on_fdr=True),
    Cost("lone send", "time", 300, ("messages.inter_node.lone_send_overhead",), is_optional=True),
    Cost("latency", "time", 200, ("messages.inter_node.latency", "messages.intra_node.latency")),
    Cost("network handshake", "time", 2300, ("messages.inter_node.handshake",), is_slower_on_fdr=True),
    Cost("network copy", "copy", 1, ("messages.inter_node.eager_copy_in", "messages.inter_node.eager_copy_out")),
    Cost("peer switch", "time", 50, ("node.peer_switch_time",), is_slower_on_fdr=True, is_optional=True),
    Cost("duplex", "loss", 0.1, ("node.duplex_efficiency",), is_optional=True),
    Cost("node overhead", "time", 100, both_ends("intra_node"), is_slower_on_fdr=True),
    Cost("node handshake", "time", 1000, ("messages.intra_node.handshake",), is_slower_on_fdr=True),
    Cost("node copy", "copy", 1, ("messages.intra_node.eager_copy_in",)),
    Cost("packing", "time", 20, ("node.pack_overhead",), is_slower_on_fdr=True),
    Cost("reducing", "copy", 2, ("node.reduce_bandwidth",)),
    Cost("polling", "time", 10, ("messages.poll_latency",), is_slower_on_fdr=True, is_optional=True),
    Cost("call", "time", 300, ("messages.call_overhead",), is_slower_on_fdr=True, is_optional=True),
    Cost("connection miss", "time", 200, ("node.connection_miss_time",), is_optional=True),
    Cost("neighbours' load", "load", 0.4, ("placement.neighbour_load",), is_optional=True),
    Cost("detour", "time", 10_000, ("node.detour",), is_optional=True),
    Cost("FDR years", "factor", 0.3, is_optional=True),
]


def platform_file(name: str) -> Path:
    return ROOT / f"platforms/{name}.yaml"


def rounded(number: float) -> str:
    return f"{float(f'{number:.3g}'):g}"


@dataclass(frozen=True)
class Estimate:
    # By the names of COSTS.
    values: dict[str, float]
    # By the keys of a platform's `ranges`: the factors below and above.
    margins: dict[str, tuple[float, float]] = field(default_factory=dict)

    def costs_on(self, platform: str) -> dict[str, str]:
        copy_rate: float = float(re.search(r" copy_bandwidth: ([\d.]+)GB/s", platform_file(platform).read_text())[1])
        settings: dict[str, str] = {}
        for cost in COSTS:
            value: float = self.values[cost.name]
            if cost.is_slower_on_fdr and platform.startswith("fdr"):
                value *= 1 + self.values["FDR years"]
            for key in cost.keys:
                if cost.kind == "time":
                    settings[key] = f"{rounded(value)}ns" if value < 1000 else f"{rounded(value / 1000)}us"
                elif cost.kind == "copy":
                    settings[key] = f"{rounded(copy_rate / value)}GB/s"
                elif cost.kind == "load":
                    settings[key] = f"{rounded(100 - 100 / (1 + value))}%"
                else:
                    settings[key] = f"{rounded(100 / (1 + value))}%"
        return settings

    def stated_in(self, platform: str) -> dict[str, str]:
        inherited: dict[str, str] = {} if platform == BASE else self.costs_on(BASE)
        return {key: value for key, value in self.costs_on(platform).items() if inherited.get(key) != value}

    def settings_on(self, platform: str) -> dict[str, str]:
        return self.costs_on(platform) | {
            f"ranges.{name}.{end}": rounded(factor)
            for name, margin in self.margins.items()
            for end, factor in zip(("low", "high"), margin, strict=True)
        }


def load_estimates() -> dict[str, Estimate]:
    """By the site that was left out, or POOLED."""
    return {name: Estimate(**stored) for name, stored in json.loads(ESTIMATES.read_text()).items()}


def save_estimates(estimates: dict[str, Estimate]) -> None:
    lines: list[str] = [f"{json.dumps(name)}: {json.dumps(asdict(estimate))}" for name, estimate in estimates.items()]
    ESTIMATES.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def with_values(text: str, values: dict[str, str]) -> str:
    """Replaces values, by their dotted keys, in a YAML file that is written in blocks. Comments stay."""
    path: list[str] = []
    lines: list[str] = []
    missing: dict[str, str] = dict(values)
    for line in text.splitlines():
        if found := re.match(r"( *)(\w+):[^#]*", line):
            path[len(found[1]) // 2 :] = [found[2]]
            if (key := ".".join(path)) in missing:
                line = (f"{found[1]}{found[2]}: {missing.pop(key)} ".ljust(found.end()) + line[found.end() :]).rstrip()
        lines.append(line)
    if missing:
        raise SystemExit(f"no line for {', '.join(missing)}")
    return "\n".join(lines) + "\n"


def write_shipped_files(estimate: Estimate, coverage: float) -> None:
    ranges: dict[str, str] = {"ranges.coverage": f"{coverage:.0%}"} | {
        f"ranges.{name}": f"{{low: {rounded(low)}, high: {rounded(high)}}}"
        for name, (low, high) in estimate.margins.items()
    }
    for platform in PLATFORMS:
        file: Path = platform_file(platform)
        values: dict[str, str] = estimate.stated_in(platform) | (ranges if platform == BASE else {})
        file.write_text(with_values(file.read_text(), values))
