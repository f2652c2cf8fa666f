"""A result's rows as a Matplotlib plot."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Row = dict[str, Any]

_TIMES: tuple[str, ...] = ("measured_us", "simulated_us", "piecewise_us", "default_us", "t_us", "step_us", "t_max_us")
_ALONG: dict[str, str] = {"bytes": "size, bytes", "ranks": "ranks"}
_KINDS: tuple[str, ...] = ("collective", "benchmark", "requested", "ranks", "ppn", "step", "function")


def _varying(rows: list[Row], names: list[str]) -> list[str]:
    return [name for name in names if len({row.get(name) for row in rows}) > 1]


def _label(row: Row, names: list[str]) -> str:
    return ", ".join(row[name] if isinstance(row[name], str) else f"{name} {row[name]}" for name in names)


def plot(rows: list[Row], variants: list[str], axes: "Axes | None") -> "Axes":
    """Time against size or ranks, with a line for each kind of row. Bars where neither varies."""
    import matplotlib.pyplot

    times: list[str] = [name for name in _TIMES if any(row.get(name) for row in rows)]
    if not times:
        raise ValueError("this result has no times to plot")
    is_by_step: bool = "step_us" in times
    times = ["step_us"] if is_by_step else times
    axes = axes or matplotlib.pyplot.subplots(layout="constrained")[1]
    along: str | None = next(iter(_varying(rows, ["ranks"] if is_by_step else list(_ALONG))), None)
    kinds: list[str] = ["step"] if is_by_step else [*variants, *_KINDS]
    names: list[str] = _varying(rows, [name for name in dict.fromkeys(kinds) if name != along])
    if along is None:
        axes.barh(range(len(rows)), [row[times[0]] for row in rows], tick_label=[_label(row, names) for row in rows])
        axes.invert_yaxis()
        axes.set_xlabel("time, us")
        return axes
    lines: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        for time in times:
            if row[time] and row[along]:
                lines.setdefault((_label(row, names), time), []).append(row)
    for (label, time), points in lines.items():
        words: list[str] = [label, time.removesuffix("_us") if len(times) > 1 else ""]
        places: list[int] = [row[along] for row in points]
        line: Any = axes.plot(places, [row[time] for row in points], marker="o", label=", ".join(filter(None, words)))[
            0
        ]
        if time == "t_max_us" and all(row.get("t_low_us") for row in points):
            low, high = ([row[end] for row in points] for end in ("t_low_us", "t_high_us"))
            axes.fill_between(places, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    axes.set(xscale="log", yscale="log", xlabel=_ALONG[along], ylabel="time, us")
    if len(lines) > 1:
        axes.legend()
    return axes
