import random

import pytest

from placeopt.evaluators.events import lemma, read_event, words


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("light on", "light - on - -"),
        ("The light is on.", "light - on - -"),
        ("Turn the light off.", "- turn off light -"),
        ("turn on light", "- turn on light -"),
        ("lights go out", "light go out - -"),
        ("The waiter delivered the menu", "waiter deliver - menu -"),
        ("audience sits down", "audience sit down - -"),
        ("players warm up", "player warm up - -"),
        ("customer asks for menu", "customer ask - - menu"),
        ("cook chops onions", "cook chop - onion -"),
        ("show starts", "show start - - -"),
        ("wash hands", "- wash - hand -"),
        ("put clothes on", "- put on clothes -"),
        ("get out of the car", "- get out - car"),
        ("Carefully pour the eggs into a hot pan", "- pour in egg pan"),
        ("Make sure the water is warm", "- make - sure -"),
        ("When the timer rings, remove pot from stove", "- remove - pot stove"),
        ("I\u2019m opening the door", "i open - door -"),
        ("She took her children to school", "she take - child school"),
        ("The customer\u2019s wife has paid the bill", "wife pay - bill -"),
        ("The door was opened by the guard", "door open - - guard"),
        ("audience excited", "audience excite - - -"),
        ("customer happy", "customer happy - - -"),
        ("Zoë orders a crème brûlée", "zoë order - brûlée -"),
        ("", "- - - - -"),
    ],
)
def test_reads_subject_verb_particle_and_objects(text, reading):
    assert " ".join(part or "-" for part in read_event(text)[:5]) == reading


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("Then the old man opens a door", "the old man"),
        ("  İsmet\u2019s dog barks", "İsmet\u2019s dog"),
        ("Sit.", None),
    ],
)
def test_finds_the_subject_as_written(text, subject):
    span = read_event(text).subject_span
    assert (span and text[slice(*span)]) == subject


def test_words_keep_every_script_and_lose_punctuation():
    assert words("\u201cCafe\u0301\u201d, the USER'S menu!") == ["café", "the", "user", "menu"]
    assert words("दरवाज़ा खोलो। 打开。Дверь") == ["दरवाज़ा", "खोलो", "打开", "дверь"]


def test_lemmas():
    forms = "Leaves left sat went hoping hopping singing tries tied movies knives menus buses gas women saw does"
    lemmas = "leave leave sit go hope hop sing try tie movie knife menu bus gas woman see do"
    assert [lemma(word) for word in forms.split()] == lemmas.split()


def test_any_text_has_a_reading():
    generator = random.Random(0)
    pieces = ["is", "by", "not", "the", "on", "back", "when", ",", "'s", "open", "get", "first", "門", "\0", "\ud800"]
    for _ in range(3000):
        text = " ".join(generator.choices(pieces, k=generator.randrange(7)))
        span = read_event(text).subject_span
        assert span is None or 0 <= span[0] < span[1] <= len(text)
