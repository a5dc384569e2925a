"""CSV and TSV: one event a row."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile

from placeopt.evaluators.script import Script
from placeopt.optimizer import PlaceoptError

_EVENT_NAMES = ("event", "event text", "event description", "new event", "text", "sentence", "action", "description")
_LAST_RESORT_NAMES = ("step", "script")
_SCRIPT_NAMES = ("script id", "script", "scenario", "title")
_HEADER_ROWS = 10
# A spreadsheet runs a cell that starts like a formula unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


@dataclass(frozen=True)
class _Table:
    rows: list[list[str]]
    delimiter: str
    column: int
    first: int
    """The first row below the header."""

    def body(self) -> list[int]:
        """The rows that hold an event."""
        return [row for row in range(self.first, len(self.rows)) if _cell(self.rows[row], self.column)]


def read_scripts(text: str) -> list[Script]:
    """One script, or one for each value of a `script`, `scenario` or `title` column."""
    table = _parse(text)
    rows = [table.rows[row] for row in table.body()]
    names = [_name(cell) for cell in table.rows[table.first - 1]] if table.first else []
    key = next((names.index(name) for name in _SCRIPT_NAMES if name in names), table.column)
    groups: dict[str, list[str]] = {}
    title = ""
    for row in rows:
        title = (_cell(row, key) or title) if key != table.column else ""
        groups.setdefault(title, []).append(_cell(row, table.column))
    if len(groups) == len(rows) > 1:  # A label for each event, not for each script.
        return [Script(tuple(events[0] for events in groups.values()))]
    return [Script(tuple(events), id=title, title=title) for title, events in groups.items()]


def render(events: Sequence[str], delimiter: str) -> str:
    """A table of one column. The BOM makes Excel read it as UTF-8."""
    return _write([["event"], *([_guarded(event)] for event in events)], delimiter)


def insert(text: str, new: Sequence[tuple[int, str]]) -> str:
    """`text` with a row for each (gap, event). The other columns stay, and one that counts the rows counts on."""
    table = _parse(text)
    rows, body = table.rows, table.body()
    width = max([table.column + 1, *map(len, rows)])
    counters = [c for c in range(width) if body and all(_cell(rows[r], c) == str(i) for i, r in enumerate(body, 1))]
    for gap, event in reversed(new):
        row = [_guarded(event) if column == table.column else "" for column in range(width)]
        rows.insert(body[gap - 1] + 1 if gap else min(body, default=len(rows)), row)
    for number, index in enumerate(table.body(), 1):
        for column in counters:
            rows[index][column] = str(number)
    return _write(rows, table.delimiter)


def _guarded(event: str) -> str:
    return f"'{event}" if _FORMULA.match(event) else event


def _cell(row: Sequence[str], column: int) -> str:
    cell = row[column].strip() if column < len(row) else ""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _name(cell: str) -> str:
    return " ".join(cell.casefold().replace("_", " ").split()).removesuffix("s")


def _write(rows: list[list[str]], delimiter: str) -> str:
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(rows)
    return "\ufeff" + out.getvalue()


def _rows(text: str, delimiter: str) -> list[list[str]]:
    """No rows where the text is not a table with this delimiter."""
    # A space after a closing quote is harmless, but would fail the strict reading that finds unclosed quotes.
    text = re.sub(rf'(?<=[^\s"{delimiter}]") +(?=[{delimiter}\r\n]|$)', "", text)
    try:
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return []
    return [row for row in rows if not (row and re.fullmatch(r"```\w*|sep=.?", row[0]))]


def _parse(text: str) -> _Table:
    readings = {delimiter: rows for delimiter in ",;\t" if (rows := _rows(text, delimiter))}
    if not readings and text.strip():
        raise PlaceoptError("not a valid table: a quotation mark is unclosed or misplaced")
    # The true delimiter splits every row; a comma inside an event splits only that row.
    delimiter = max(readings, default=",", key=lambda d: _usual_width(readings[d]))
    if _usual_width(readings.get(delimiter, [])) == 1:
        delimiter = min(readings, key=lambda d: max(map(len, readings[d])))
    rows = readings.get(delimiter, [])
    return _Table(rows, delimiter, *(_by_header(rows) or _by_content(rows)))


def _usual_width(rows: list[list[str]]) -> int:
    """The width of the header, or else of the narrowest row."""
    header = _by_header(rows)
    return len(rows[header[1] - 1]) if header else min((len(row) for row in rows if "".join(row).strip()), default=0)


def _has_words(rows: list[list[str]], column: int) -> bool:
    return 2 * sum(any(map(str.isalpha, _cell(row, column))) for row in rows) >= sum(any(row) for row in rows)


def _by_header(rows: list[list[str]]) -> tuple[int, int] | None:
    """The column of events and its first row, if a header names it."""
    for name in (*_EVENT_NAMES, *_LAST_RESORT_NAMES):
        for index, row in enumerate(rows[:_HEADER_ROWS]):
            for column, cell in enumerate(row):
                # In a list of one column, "action" or "text" further down is an event.
                heads = len(row) > 1 or name == "event" or not any(map(any, rows[:index]))
                if _name(cell) == name and heads and (name in _EVENT_NAMES or _has_words(rows[index + 1 :], column)):
                    _check_width(rows[index:])
                    return column, index + 1
    return None


def _check_width(rows: list[list[str]]) -> None:
    width = len(rows[0])
    for row in rows:
        if width > 1 and "".join(row[width:]).strip():
            raise PlaceoptError(f"the row {row} has more cells than the header: put quotation marks around its event")


def _by_content(rows: list[list[str]]) -> tuple[int, int]:
    """Without a known header, the only column of words."""
    filled = [index for index, row in enumerate(rows) if "".join(row).strip()]
    # Comments, and a title that a blank row sets off, stand above the table.
    filled = list(dropwhile(lambda index: rows[index][0].startswith("# "), filled))
    if len(filled) > 2 and filled[0] + 1 < filled[1] == filled[2] - 1:
        del filled[0]
    if not filled:
        return 0, len(rows)
    columns = range(max(map(len, rows)))
    worded = [column for column in columns if _has_words(rows[filled[0] + (len(filled) > 1) :], column)]
    if len(worded) != 1:
        raise PlaceoptError("cannot tell which column holds the events: write 'event' above it, and one event a row")
    # Words above a column of numbers are a header.
    headed = any(_has_words([rows[filled[0]]], column) for column in columns if column not in worded)
    return worded[0], filled[0] + headed
