"""Plain text and Markdown: one event a line, with or without list markers and headings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from placeopt.evaluators.script import Script

_LINE_END = re.compile(r"\r\n|[\n\r\u2028\u2029]")
_HEADING = re.compile(r"\s*#{1,6}(?:\s+|$)(.*?)[\s#]*$")
_RULER = re.compile(r"\s*(?:([-=*_])( *)\1(?:\2\1)+\s*|(?:```|~~~)\w*\s*|<!--.*-->\s*)$")
_MARKER = re.compile(
    r"""\s*(?:
        [-*+\u2013\u2014](?:\s+|$) | [•‣◦▪●○■·・☐\uf0b7]\s*
      | (?i:step)\s*\d+\s*[:.)\u2013-]\s*
      | \(?\d{1,5}[.)\uff0e\uff09、](?:\s+|$|(?=[^\W\d])) | \d{1,5}\t
      | \(?(?:[a-z]|[ivx]{2,4})[.)]\s+ | \(?[A-Z]\)\s+
    )(?:\[[ xX]\]\s+)?""",
    re.VERBOSE,
)
# "3 men enter" is an event, so these count as markers only where they number every line.
_BARE_NUMBER = re.compile(r"\s*(\d+)(?:\s*[:\u2013-])?\s+")


@dataclass(frozen=True)
class _Item:
    """An event and the lines [start, stop) that hold it."""

    text: str
    marker: str
    start: int
    stop: int
    heading: tuple[int, str]


def read_events(text: str) -> list[str]:
    """Every event in the text: headings are the sections of one script."""
    return [item.text for item in _items(_LINE_END.split(text))]


def read_scripts(text: str) -> list[Script]:
    """The text as a corpus: each heading starts a script or, without headings, each blank line does."""
    items = _items(_LINE_END.split(text))
    groups = [list(group) for _, group in groupby(items, lambda item: item.heading)]
    if len(groups) == 1:
        cuts = [i for i, item in enumerate(items) if i == 0 or item.start > items[i - 1].stop]
        if len(cuts) < len(items):  # Otherwise it is one script, double-spaced.
            groups = [items[start:stop] for start, stop in zip(cuts, [*cuts[1:], len(items)], strict=True)]
    return [Script(tuple(item.text for item in group), title=group[0].heading[1]) for group in groups]


def one_line(event: str) -> str:
    """An event that came from a cell or a JSON string may have line breaks."""
    return _LINE_END.sub(" ", event)


def render(events: Sequence[str]) -> str:
    """Bare lines, or bullets where an event would otherwise be read back as markup."""
    lines = [one_line(event).strip() for event in events]
    bare = "".join(f"{line}\n" for line in lines)
    return bare if read_events(bare) == lines else "".join(f"- {line}\n" for line in lines)


def insert(text: str, new: Sequence[tuple[int, str]]) -> str:
    """`text` with each (gap, event) added under its neighbour's kind of marker. Headings and spacing stay."""
    lines = _LINE_END.split(text)
    items = _items(lines)
    if not items:
        return text + "\n" * bool(lines[-1]) + render([event for _, event in new])
    for gap, event in reversed(new):
        neighbour, line = items[max(gap - 1, 0)], one_line(event).strip()
        marker = re.sub(r"\[[xX]\]", "[ ]", neighbour.marker) or ("" if read_events(line) == [line] else "- ")
        lines.insert(neighbour.stop if gap else neighbour.start, marker + line)
    _renumber(lines, items, [gap for gap, _ in new])
    line_end = _LINE_END.search(text)
    return (line_end[0] if line_end else "\n").join(lines)


def _renumber(lines: list[str], items: list[_Item], gaps: list[int]) -> None:
    """Count on past the new lines. A list that restarts keeps its restart."""
    shift = previous = 0
    for index, item in enumerate(items):
        if not (found := re.search(r"\d+", item.marker)):
            continue
        number = int(found[0])
        shift = shift if number > previous else 0
        before = gaps.count(0) if index == 0 else 0
        first = item.start + sum(gap <= index for gap in gaps) - before
        own = range(first, first + before + 1)
        following = own[-1] + item.stop - item.start
        rows = [*own, *range(following, following + gaps.count(index + 1))]
        for count, row in enumerate(rows, number + shift):
            lines[row] = re.sub(r"\d+", str(count), lines[row], count=1)
        shift, previous = shift + len(rows) - 1, number


def _items(lines: Sequence[str]) -> list[_Item]:
    items: list[_Item] = []
    heading = (-1, "")
    for row, line in enumerate(lines):
        if not line.strip() or _RULER.match(line):
            continue
        if title := _title(lines, row):
            heading = (row, title.strip())
        elif marker := _MARKER.match(line):
            if event := line[marker.end() :].strip():
                items.append(_Item(event, marker[0], row, row + 1, heading))
        elif items and items[-1].marker and items[-1].stop == row and _indent(line) > _indent(items[-1].marker):
            items[-1] = replace(items[-1], text=f"{items[-1].text} {line.strip()}", stop=row + 1)
        else:
            items.append(_Item(line.strip(), "", row, row + 1, heading))
    return _without_captions(_without_bare_numbers(items))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _title(lines: Sequence[str], row: int) -> str | None:
    if heading := _HEADING.match(lines[row]):
        return heading[1] or " "
    underlined = row + 1 < len(lines) and re.fullmatch(r"\s*(={3,}|-{3,})\s*", lines[row + 1])
    alone = row == 0 or not lines[row - 1].strip()
    return lines[row] if underlined and alone and not _MARKER.match(lines[row]) else None


def _without_bare_numbers(items: list[_Item]) -> list[_Item]:
    numbered = []
    for number, item in enumerate(items, 1):
        found = _BARE_NUMBER.match(item.text)
        if item.marker or not found or found[1] != str(number) or len(items) < 2:
            return items
        numbered.append(replace(item, text=item.text[found.end() :], marker=found[0]))
    return numbered


def _without_captions(items: list[_Item]) -> list[_Item]:
    """Among marked lines "Steps:" is a caption, and so is text above a list that starts at 1 or after a blank line."""
    marked = [index for index, item in enumerate(items) if item.marker]
    if 2 * len(marked) > len(items) and (first := marked[0]):
        starts_afresh = re.findall(r"\d+", items[first].marker) == ["1"] or items[first].start > items[first - 1].stop
        items = items[first:] if starts_afresh else items
    return [item for item in items if item.marker or not marked or not item.text.endswith(":")]
