"""English words and their lemmas, from suffix rules and the word lists in `data/`."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

DATA = Path(__file__).with_name("data")

# Everything but spaces, punctuation and symbols, since `\w` would cut words at combining accents and Indic vowels.
_LETTER = r"[^\s\x00-/:-@\[-`{-\xbf\xd7\xf7\u02bc\u060c\u061f\u0964\u2000-\u2bff\u3000-\u3003\u3008-\u301f\ufeff\uff0c]"
WORD = re.compile(rf"{_LETTER}+(?:['\u2019\u02bc]{_LETTER}+)*")
_CLITIC = re.compile(r"'(?:s|m|re|ve|ll|d)$")
_VERB_SUFFIXES = (("ies", "y"), ("s", ""), ("es", ""), ("ied", "y"), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""))


def rows(name: str) -> list[str]:
    """The lines of a shipped word list, less its comments."""
    return [line for line in (DATA / name).read_text(encoding="utf-8").splitlines() if line and line[0] != "#"]


@cache
def table(name: str) -> dict[str, str]:
    """A shipped list whose lines are a value followed by the words that have it."""
    return {word: value for value, *keys in map(str.split, rows(name)) for word in keys}


def normalise(word: str) -> str:
    """A word in lower case and composed form, less a possessive or a contracted auxiliary."""
    if word.isascii() and "'" not in word:
        return word.lower()
    return _CLITIC.sub("", unicodedata.normalize("NFKC", word).lower().replace("\u2019", "'").replace("\u02bc", "'"))


def words(text: str) -> list[str]:
    """The normalised words of a text, in any script, without punctuation."""
    return [normalise(word) for word in WORD.findall(text)]


def strip_plural(word: str) -> str:
    """The regular English plural, undone."""
    if len(word) < 3 or word[-1] != "s" or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes")) else word[:-1]


def singular(word: str) -> str:
    """The lemma of a normalised word, read as a noun."""
    return table("noun-forms.txt").get(word) or strip_plural(word)


@lru_cache(maxsize=1 << 15)
def infinitive(word: str) -> str | None:
    """The lemma of a normalised word, read as a verb; None if it is no form of a known verb."""
    verbs = table("verbs.txt")
    stems = (word.removesuffix(suffix) + ending for suffix, ending in _VERB_SUFFIXES if word.endswith(suffix))
    return table("verb-forms.txt").get(word) or next((stem for stem in (word, *stems) if stem in verbs), None)


def lemma(word: str) -> str:
    """The dictionary form of a word: as a verb if it can be one, else as a noun."""
    word = normalise(word)
    return infinitive(word) or singular(word)
