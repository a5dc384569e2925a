import json
import random
from pathlib import Path

import pytest

from placeopt import PlaceoptError, read_script, read_scripts, write_script
from placeopt.files import Document, disk

EVENTS = ["café opens", "3 men enter, slowly", "猫 sleeps"]
A, B, C = EVENTS
FORMS = {
    "bare.txt": f"{A}\n{B}\n{C}",
    "windows.TXT": f"\ufeff{A} \r\n\r\n{B}\r{C}\r\n",
    "numbered.txt": f"At the café\n1. {A}\n2) {B}\n(3) {C}\n",
    "tight.txt": f"1.{A}\nStep 2: {B}\nc. {C}\n",
    "counted.txt": f"1 {A}\n2 {B}\n3 {C}\n",
    "bullets.md": f"# Title\n\nSteps:\n- {A}\n  * [x] 3 men enter,\n    slowly\n\n## Later\n---\n•{C}\n",
    "fenced.md": f"Title\n=====\n```text\n{A}\n{B}\n{C}\n```\n",
    "column.csv": f'{A}\n"{B}"\n{C}\n',
    "titled.csv": f'# Exported today\nReport\n\n{A}\n"{B}"\n{C}\n',
    "unquoted.csv": f"event\n{A}\n{B}\n{C}\n",
    "headed.csv": f'Report\n\nStep, Event ,note\n1, {A},x\n,,\n2, "{B}" ,y\n3,{C},z\n',
    "excel.csv": f"\ufeffsep=;\r\nno;what happens;\r\n1;{A};\r\n2;{B};\r\n3;{C};\r\n",
    "counted.tsv": f"1\t{A}\n2\t{B}\n3\t{C}\n",
    "list.json": json.dumps(EVENTS, indent=2),
    "record.json": json.dumps({"title": "x", "events": EVENTS}),
    "problem": json.dumps({"events": ["new"], "script": EVENTS}),
    "objects.jsonl": "\n".join(json.dumps({"text": event}) for event in EVENTS),
    "descript.xml": f'<scripts><script id="0"><item slot="2" original="{B}"/><item slot="1" original="{A}"/>'
    f'<item slot="10" original="{C}"/></script></scripts>',
    "proscript.jsonl": json.dumps(
        {
            "scenario": "goal",
            "events": {"0": C, "1": A, "2": B, "3": "NONE", "4": "goal"},
            "gold_edges_for_prediction": ["3->1", "1->2", "2->0", "0->4"],
        }
    ),
}


@pytest.fixture
def save(tmp_path):
    def write(name, text):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_events(save, name):
    assert read_script(save(name, FORMS[name])) == EVENTS


def test_an_unmarked_line_that_may_be_an_event_is_kept(save):
    assert read_script(save("a.txt", "a\n- b\n- c\n")) == read_script(save("a.txt", "a\n2. b\n3. c\n")) == list("abc")


def test_text_that_only_resembles_a_marker_is_kept(save):
    lines = ["2 dogs bark", "1.5 hours pass", "-5 degrees outside", "J. Smith arrives", "#1 fan waves", "*sighs*"]
    assert read_script(save("a.txt", "\n".join(lines))) == lines


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", b"\x89PNG\r\n", "not UTF-8"),
        ("a.txt", "a b".encode("utf-16-le"), "UTF-16"),
        ("a.csv", "who,what\nman,walks\n", "which column"),
        ("a.csv", 'event,n\n"man walks,1\ndog barks,2\n', "quotation mark"),
        ("a.csv", "n,event\n1,man walks, slowly\n", "more cells"),
        ("a.json", '["a",\n]', "line 2"),
        ("a.json", "[" * 100_000, "nested"),
        ("a.json", '{"steps": ["a"]}', "found the keys"),
        ("a.json", '{"events": "a"}', "not one string"),
        ("a.json", '{"events": ["a", "b"], "edges": [[1, 0]]}', "earlier event first"),
        ("a.jsonl", '["a"]\n["b"]', "holds 2 scripts"),
        ("a.xml", "<scripts><script>", "malformed XML"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(save, name, text, message):
    with pytest.raises(PlaceoptError, match=message):
        read_script(save(name, text))


def test_a_file_past_the_limit_is_refused(save, monkeypatch):
    monkeypatch.setattr(disk, "MAX_FILE_BYTES", 4)
    with pytest.raises(PlaceoptError, match="limit"):
        read_script(save("a.txt", "12345"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "a\nb\n\nc\nd\n"),
        ("a.md", "# one\n\n- a\n\n- b\n# two\n- c\n- d\n"),
        ("a.csv", "script,event\none,a\n,b\ntwo,c\ntwo,d\n"),
        ("a.json", '[["a", "b"], {"events": ["c", "d"]}]'),
    ],
)
def test_a_corpus_has_several_scripts_and_one_can_be_chosen(save, name, text):
    path = save(name, text)
    assert [script.events for script in read_scripts(path.parent)] == [("a", "b"), ("c", "d")]
    assert read_script(f"{path}#2") == ["c", "d"]


@pytest.mark.parametrize("suffix", [".txt", ".csv", ".tsv", ".json", ".jsonl"])
def test_any_events_come_back_as_they_were_written(tmp_path, suffix):
    pieces = [
        "1. a",
        "# b",
        "- c",
        "=SUM(A1)",
        "'@x",
        "d, e",
        "f; g",
        'say "h"',
        "---",
        "event",
        "Steps:",
        "é",
        "2 i",
        "[j]",
    ]
    for seed in range(200):
        events = random.Random(seed).choices(pieces, k=1 + seed % 4)
        write_script(tmp_path / f"a{suffix}", events)
        assert read_script(tmp_path / f"a{suffix}") == events


def test_a_cell_is_never_written_as_a_formula(tmp_path):
    write_script(tmp_path / "a.csv", ["=1+1"])
    assert (tmp_path / "a.csv").read_text("utf-8-sig").split() == ["event", "'=1+1"]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "a.md",
            "# T\r\n\r\n1. a\r\n2. b\r\n\r\n## U\r\n1. c",
            "# T\r\n\r\n1. X\r\n2. a\r\n3. b\r\n4. Y\r\n\r\n## U\r\n1. c",
        ),
        ("a.txt", "- [x] a\n- [x] b\n- c\n", "- [ ] X\n- [x] a\n- [x] b\n- [ ] Y\n- c\n"),
        (
            "a.csv",
            "n;event;who\n1;a;p\n2;b;q\n3;c;r\n",
            "\ufeffn;event;who\r\n1;X;\r\n2;a;p\r\n3;b;q\r\n4;Y;\r\n5;c;r\r\n",
        ),
        (
            "a.json",
            '{"note": 1, "events": ["a", "b", "c"]}',
            json.dumps({"note": 1, "events": list("XabYc")}, indent=2) + "\n",
        ),
    ],
)
def test_adding_events_to_a_file_keeps_everything_else_in_it(save, name, before, after):
    assert Document.read(save(name, before)).with_events(list("XabYc"), [3, 0]) == after


def test_one_script_never_replaces_a_file_of_many(save):
    with pytest.raises(PlaceoptError, match="would lose"):
        Document.read(str(save("a.jsonl", '["a"] ["b"]')) + "#1").with_events(["a", "x"], [1])


def test_a_failed_write_leaves_the_old_file_and_nothing_else(save, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    path = save("a.txt", "old\n")
    monkeypatch.setattr(Path, "replace", fail)
    with pytest.raises(PlaceoptError, match="No space"):
        write_script(path, ["new"])
    assert [(file, file.read_text()) for file in path.parent.iterdir()] == [(path, "old\n")]


def test_writing_follows_a_link_and_keeps_permissions(save):
    path = save("a.txt", "old\n")
    path.chmod(0o600)
    path.with_name("link.txt").symlink_to(path)
    write_script(path.with_name("link.txt"), ["new"])
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new\n", 0o600)
