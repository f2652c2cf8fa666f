"""What a command gives."""

import html
import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

from collsim._native import Outcome
from collsim._plots import plot

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes

_REPORT_HEIGHT: str = "720px"


class Result:
    """Prints as the command's table, and shows as its HTML report in a notebook."""

    def __init__(self, outcome: Outcome) -> None:
        self._outcome: Outcome = outcome

    @cached_property
    def _table(self) -> dict[str, Any]:
        table: dict[str, Any] = json.loads(self._outcome.rows_as_json())
        return table

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A dict for each row of the command's CSV. An empty cell is None."""
        rows: list[dict[str, Any]] = self._table.get("rows", [])
        return rows

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The rest of the command's JSON, such as `verdict`, `findings`, `recommendation` and `settings`."""
        fields: dict[str, Any] = json.loads(self._outcome.fields_as_json())
        return fields

    @cached_property
    def notes(self) -> list[str]:
        """The notes and warnings that the command writes to standard error."""
        return self._outcome.notes().splitlines()

    @cached_property
    def html(self) -> str | None:
        """The page that `report=` writes, or None if the command has no report."""
        return self._outcome.html()

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(self.rows, columns=self._table["columns"])

    def plot(self, axes: "Axes | None" = None) -> "Axes":
        """The times, with Matplotlib."""
        return plot(self.rows, self.fields.get("axes", []), axes)

    @cached_property
    def _text(self) -> str:
        return self._outcome.text()

    def __repr__(self) -> str:
        return self._text

    def __getstate__(self) -> dict[str, object]:
        """All that the properties give, which then no longer ask for it."""
        return {name: getattr(self, name) for name in ("_table", "fields", "notes", "html", "_text")}

    def _repr_html_(self) -> str | None:
        page: str | None = self.html
        if page is None:
            return None
        style: str = f"width: 100%; height: {_REPORT_HEIGHT}; border: 0; resize: vertical"
        return f'<iframe sandbox="allow-scripts allow-downloads" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


class CheckFailed(Exception):
    """Raised for a failure of `fail_on`, `tolerance`, `verify`, or the program under `exec` or `record`."""

    def __init__(self, message: str, result: Result) -> None:
        super().__init__(message)
        self.result: Result = result

    def __reduce__(self) -> tuple[type["CheckFailed"], tuple[str, Result]]:
        return CheckFailed, (str(self), self.result)
