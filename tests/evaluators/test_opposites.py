import random
from itertools import combinations

import pytest

from experiments import paper
from placeopt.evaluators.morphology import rows
from placeopt.evaluators.opposites import Opposites
from placeopt.optimizer import PlaceoptError

OPPOSITE = [
    ("light on", "Turn the light off."),
    ("turn on light", "light off"),
    ("lights go out", "lights come on"),
    ("audience sits down", "The audience stood up"),
    ("sit", "stand up"),
    ("I sit down on the chair", "get up from chair"),
    ("Open the door.", "close door"),
    ("She opened the door", "She closes door"),
    ("door open", "the door is closed"),
    ("The gate was opened by the guard", "guard shuts gate"),
    ("get in car", "get out of the car"),
    ("put on coat", "take coat off"),
    ("take off clothes", "put your clothes back on"),
    ("put cake into the oven", "remove cake from oven"),
    ("lock", "unlock"),
    ("plug in", "unplug"),
    ("plug the kettle in", "unplug kettle"),
    ("log in to the account", "log out of account"),
    ("train arrives at station", "train leaves station"),
    ("baby falls asleep", "baby wakes up"),
    ("get dressed", "get undressed"),
    ("start driving the car", "stop driving the car"),
    ("Light stove", "put out the stove"),
    ("José\u2019s café opens", "Jose\u0301's CAFÉ closes"),
    ("team wins match", "team lost the match"),
    ("water hot", "water cold"),
]
UNRELATED = [
    ("trailer ends", "movie starts"),
    ("audience asks lecturer", "lecturer answers audience"),
    ("open red door", "close blue door"),
    ("he opens door", "she closes door"),
    ("cat enters box", "box leaves cat"),
    ("open door", "open door"),
    ("don't open the door", "close the door"),
    ("walk out to the car", "get in the car"),
    ("add hot water", "add cold water"),
    ("fill in form", "fill out form"),
    ("take ticket", "give ticket"),
    ("go to the shop", "come to the shop"),
    ("guest sleeps in", "guest wakes"),
    ("打开门", "关门"),
    ("", "..."),
]


@pytest.mark.parametrize("texts", OPPOSITE)
def test_opposites(texts):
    assert Opposites().pairs(texts) == Opposites().pairs(texts[::-1]) == [(0, 1)]


@pytest.mark.parametrize("texts", UNRELATED)
def test_not_opposites(texts):
    assert Opposites().pairs(texts) == []


def test_the_papers_scripts_have_its_14_pairs():
    scripts = paper.load(paper.HERE / "data" / "paper.jsonl")
    assert {name: Opposites().pairs(events) for name, events in scripts.items()} == {
        "stadium": [(1, 9), (2, 8), (5, 7)],
        "lecture": [(0, 11), (1, 10), (2, 9), (3, 8)],
        "restaurant": [(0, 12), (1, 11)],
        "cinema": [(1, 12), (2, 11), (3, 10), (4, 6), (7, 9)],
    }


def test_every_everyday_pair_is_found():
    missed = []
    for line in rows("everyday-opposites.txt"):
        left, right = (side.split(", ") for side in line.split(" | "))
        missed += [(a, b) for a in left for b in right if not Opposites().pairs([f"they {a}", f"they {b}"])]
    assert missed == []


def test_hashing_finds_what_trying_all_pairs_does():
    texts = random.Random(0).choices([text for pair in OPPOSITE + UNRELATED for text in pair], k=90)
    opposites = Opposites()
    assert opposites.pairs(texts) == [
        (i, j) for i, j in combinations(range(90), 2) if opposites.pairs([texts[i], texts[j]])
    ]


@pytest.mark.parametrize(
    ("pair", "texts"),
    [
        (("summons", "banishes"), ("The witch summoned a demon", "witch banishes demon")),
        (("draw", "put away"), ("knight draws sword", "knight puts his sword away")),
        (("öffnet", "schließt"), ("Anna öffnet Tür", "Anna schließt Tür")),
        (("raises the flag", "goes home"), ("scout raises flag", "scout went home")),
    ],
)
def test_extra_pairs_hold_for_their_owner_alone(pair, texts):
    assert Opposites([pair]).pairs([*texts, f"other {texts[1]}"]) == [(0, 1)]
    assert Opposites().pairs(texts) == []


@pytest.mark.parametrize(
    "extra", [("on", "up"), [("a", "b", "c")], [("open", "")], [("open", 3)], [("sit", "sits")], [7]]
)
def test_bad_extra_pairs_are_refused(extra):
    with pytest.raises(PlaceoptError):
        Opposites(extra)
