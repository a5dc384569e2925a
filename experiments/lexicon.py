"""Rebuild the word lists in evaluators/data/ that come from WordNet 3.0: `python -m experiments.lexicon`."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from placeopt.evaluators.morphology import DATA, strip_plural

NOTICE = "# From WordNet 3.0, copyright 2006 by Princeton University: see WORDNET-LICENSE.txt.\n"

# WordNet's antonyms that are steps of one routine, two views of one act, or opposed only in a rare sense.
NOT_OPPOSITE = """
abstain/consume act/refrain add/subtract add/take_away advance/back all/no all/some alternate/opposite
analyze/synthesize attack/defend attend/miss back/front back/veer begrudge/wish blow_up/reduce boil/freeze borrow/lend
bounce/clear break/keep break/make break/repair bring/take_away buy/sell change/stay charge/pay_cash clean/dirty
come/go defend/prosecute divide/multiply download/upload dry/wet erase/record find/lose first/last first/second
follow/precede full/thin gain/reduce gather/spread give/take have/lack have/miss hit/miss idle/run idle/work keep/lose
kern/kern left/right let_out/take_in level/raise lie/sit lie/stand move/stay no/some other/same out/safe pull/push
ride/walk rise/set stand/yield turn_in/turn_out
"""


def records(path: Path) -> Iterator[list[str]]:
    """The fields of a WordNet file's lines; those of its licence start with a space."""
    return (line.split() for line in path.read_text(encoding="utf-8").splitlines() if line[0] != " ")


def tag_counts(folder: Path) -> dict[str, Counter[str]]:
    """How often each lemma was tagged as each part of speech."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for key, _, count in records(folder / "cntlist.rev"):
        word, sense = key.split("%")
        counts[("noun", "verb", "adj", "adv", "adj")[int(sense[0]) - 1]][word] += int(count)
    return counts


def antonyms(path: Path) -> Iterator[tuple[str, str]]:
    """The pairs of lemmas that a data file joins by an antonym pointer."""
    synsets = {fields[0]: fields for fields in records(path)}
    for fields in synsets.values():
        for at in (i for i, field in enumerate(fields[: fields.index("|")]) if field == "!"):
            source, target = int(fields[at + 3][:2], 16), int(fields[at + 3][2:], 16)
            pair = fields[2 + 2 * source], synsets[fields[at + 1]][2 + 2 * target]
            first, second = sorted(word.partition("(")[0] for word in pair)
            yield first, second


def verb_forms(folder: Path, verbs: set[str], count: Counter[str], as_noun: Counter[str]) -> dict[str, str]:
    """The forms that the suffix rules get wrong. Of two readings of "saw" or "singing" the commoner wins."""
    forms = {form: max(bases, key=count.__getitem__) for form, *bases in records(folder / "verb.exc")}
    doubling = {base for form, base in forms.items() if form == f"{base}{base[-1]}ing"}
    for verb in verbs - doubling:
        if verb + "e" in verbs and count[verb] > count[verb + "e"]:
            forms |= {verb + "ing": verb, verb + "ed": verb}
    forms = {form: base for form, base in forms.items() if form not in verbs or count[base] > count[form]}
    forms = {form: base for form, base in forms.items() if count[base] >= as_noun[form]}
    return {form: base for form, base in forms.items() if base in verbs and form != "lay"} | {"does": "do"}


def noun_forms(folder: Path, nouns: set[str], count: Counter[str]) -> dict[str, str]:
    """The forms of common nouns that `strip_plural` gets wrong: "movies", "knives", "gas"."""
    common = {noun for noun in nouns if count[noun] or noun.endswith("ie")}
    forms = {noun + "s": noun for noun in common if noun[-1] != "s" and strip_plural(noun + "s") not in common}
    forms |= {noun + "es": noun for noun in common if noun[-1] in "so" and noun + "e" not in common}
    forms |= {noun: noun for noun in common if strip_plural(noun) not in common}
    forms |= {form: base for form, base, *_ in records(folder / "noun.exc") if base in common}
    forms |= {"men": "man", "women": "woman"}
    return {form: base for form, base in forms.items() if strip_plural(form) != base and form != "is"}


def grouped(table: dict[str, str]) -> list[str]:
    """Lines for `morphology.table`: a value, then words that have it."""
    groups = defaultdict(list)
    for word in sorted(filter(str.isalpha, table)):
        groups[table[word]].append(word)
    return [f"{value} {line}" for value in sorted(groups) for line in textwrap.wrap(" ".join(groups[value]), 110)]


def build(folder: Path) -> dict[str, Iterable[str]]:
    """The lines of each word list."""
    count = tag_counts(folder)
    nouns, verbs, adjectives = (
        {fields[0] for fields in records(folder / f"index.{part}") if fields[0].isalpha()}
        for part in ("noun", "verb", "adj")
    )
    # "Summons" is a verb of its own too, but far more often a form of "summon".
    verbs -= {verb + "s" for verb in verbs if count["verb"][verb] > count["verb"][verb + "s"]}

    def verb_tenths(word: str) -> str:
        other = count["noun"][word] + count["adj"][word] + count["adv"][word] + (word in nouns) + (word in adjectives)
        return str(round(10 * (count["verb"][word] + 0.5) / (count["verb"][word] + 0.5 + other)))

    states = {word for word in adjectives if count["adj"][word] > count["noun"][word] + count["verb"][word]}
    pairs = {*antonyms(folder / "data.verb"), *(pair for pair in antonyms(folder / "data.adj") if states >= set(pair))}
    pairs -= {tuple(sorted(pair.split("/"))) for pair in NOT_OPPOSITE.split()}
    return {
        "verbs.txt": grouped({verb: verb_tenths(verb) for verb in verbs}),
        "verb-forms.txt": grouped(verb_forms(folder, verbs, count["verb"], count["noun"])),
        "noun-forms.txt": grouped(noun_forms(folder, nouns, count["noun"])),
        "adjectives.txt": grouped(dict.fromkeys(states, "adjective")),
        "antonyms.txt": sorted(" | ".join(pair).replace("_", " ") for pair in pairs if "-" not in "".join(pair)),
    }


@click.command(help=__doc__)
@click.option("--wordnet", type=click.Path(exists=True, file_okay=False, path_type=Path), default="/usr/share/wordnet")
def main(wordnet: Path) -> None:
    for name, lines in build(wordnet).items():
        (DATA / name).write_text(NOTICE + "".join(f"{line}\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    main()
