"""The paper's evaluators, against its equations written out plainly."""

import random
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import cache
from itertools import pairwise
from statistics import fmean
from unittest.mock import MagicMock

import numpy as np
import pytest

from experiments import paper
from placeopt.evaluators.glove import Glove
from placeopt.evaluators.overlap import Overlap
from placeopt.evaluators.sif import Sif
from placeopt.evaluators.use import Use
from placeopt.evaluators.wordnet import WordNet
from placeopt.optimizer import PlaceoptError

VECTORS = paper.HERE / "data" / "glove.840B.paper.txt"
TABLE = {word: np.float64(numbers) for word, *numbers in map(str.split, VECTORS.read_text().splitlines())}
EVENTS = [event for events in paper.load(paper.HERE / "data" / "paper.jsonl").values() for event in events]
SIZES = [(0, 0), (0, 1), (1, 0), (0, 3), (1, 1), (4, 0), (5, 3), (40, 2)]

# A tiny WordNet: each word's senses, and each sense's hypernym.
SENSES = {"noun": {"animal": [1], "dog": [2], "cat": [3, 5], "puppy": [4], "a": [5]}, "verb": {"move": [1], "run": [2]}}
PARENTS = {"noun": {1: None, 2: 1, 3: 1, 4: 2, 5: None}, "verb": {1: None, 2: 1}}


def mean_vector(words):
    return np.mean([TABLE[word] for word in words], axis=0)


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def glove_links(texts):
    return [cosine(mean_vector(a.split()), mean_vector(b.split())) for a, b in pairwise(texts)]


def overlap_links(texts):
    return [2 * len(a & b) / (len(a) + len(b)) for a, b in pairwise(set(text.split()) for text in texts)]


def sif_links(texts):
    words = " ".join(texts).split()
    weighted = {word: TABLE[word] * 1e-3 / (1e-3 + count / len(words)) for word, count in Counter(words).items()}
    rows = np.array([np.mean([weighted[word] for word in text.split()], axis=0) for text in texts])
    common = np.linalg.eigh(rows.T @ rows)[1][:, -1]
    return [cosine(a, b) for a, b in pairwise(row - (row @ common) * common for row in rows)]


@cache
def glove():
    return Glove(VECTORS)


@pytest.fixture
def encoder(monkeypatch):
    """Stands in for sentence-transformers, and embeds as GloVe does."""
    library = MagicMock()
    library.random.fork_rng.return_value = nullcontext()
    library.SentenceTransformer.return_value.encode = lambda texts, **_: [mean_vector(text.split()) for text in texts]
    for name in ("sentence_transformers", "transformers", "torch"):
        monkeypatch.setitem(sys.modules, name, library)
    return library.SentenceTransformer


@pytest.fixture
def wordnet(tmp_path):
    for part in ("noun", "verb", "adj", "adv"):
        index = (
            f"{word} n {len(senses)} 1 @ {len(senses)} 0 {' '.join(f'{sense:08}' for sense in senses)}  \n"
            for word, senses in SENSES.get(part, {}).items()
        )
        data = (
            f"{sense:08} 05 n 01 word 0 {f'001 @ {parent:08} n 0000' if parent else '000'} | a gloss with @ in it\n"
            for sense, parent in PARENTS.get(part, {}).items()
        )
        for kind, lines in (("index", index), ("data", data)):
            (tmp_path / f"{kind}.{part}").write_text("  1 The licence.\n" + "".join(lines))
    return tmp_path


def check_equation_1(evaluator, links, pool, n, k):
    generator = random.Random(10 * n + k)
    texts = generator.choices(pool, k=n + k)
    fitness = evaluator.fitness(texts[:n], texts[n:])
    orders = list(paper.placements(n, k))
    for order in generator.sample(orders, min(len(orders), 8)):
        expected = fmean(links([texts[i] for i in order])) if n + k > 1 else 0
        assert fitness.score(np.array([order], dtype=int)) == pytest.approx([expected], abs=1e-6)
    assert evaluator.fits(texts[:n], texts[n:]).shape == (k,)


@pytest.mark.parametrize(("n", "k"), SIZES)
@pytest.mark.parametrize(
    ("make", "links"),
    [(glove, glove_links), (Overlap, overlap_links), (lambda: Sif(VECTORS), sif_links), (Use, glove_links)],
    ids=["glove", "overlap", "sif", "use"],
)
def test_fitness_is_the_mean_similarity_of_neighbours(encoder, make, links, n, k):
    check_equation_1(make(), links, EVENTS, n, k)


@pytest.mark.parametrize(("n", "k"), SIZES)
def test_wordnet_averages_the_nearest_senses_of_all_word_pairs(wordnet, n, k):
    # "a" is a function word, so it is like itself alone, although this WordNet makes it a sense of "cat".
    near = {("cats", "puppies"): 1 / 4, ("cats", "dog"): 1 / 3, ("dog", "puppies"): 1 / 2, ("moves", "ran"): 1 / 2}

    def links(texts):
        return [
            fmean(float(x == y) or near.get((min(x, y), max(x, y)), 0) for x in a.split() for y in b.split())
            for a, b in pairwise(texts)
        ]

    check_equation_1(WordNet(wordnet), links, ["a dog moves", "puppies ran", "cats", "cats ran xyz"], n, k)


def test_wordnet_names_what_is_wrong(wordnet):
    with pytest.raises(PlaceoptError, match="'xyz qq'"):
        WordNet(wordnet).fitness(["dog"], ["xyz qq"])
    (wordnet / "data.noun").write_text("")
    with pytest.raises(PlaceoptError, match="damaged"):
        WordNet(wordnet).fitness(["dog"], ["cat"])
    with pytest.raises(PlaceoptError, match="wordnet-base"):
        WordNet(wordnet / "missing")


def figure_2(sentence, others):
    context = set(" ".join(others).split())
    own = set(sentence.split()) - context
    return cosine(mean_vector(own), mean_vector(context)) if own else np.nan


@pytest.mark.parametrize("seed", range(10))
def test_fits_are_the_ratio_of_figure_2(seed):
    generator = random.Random(seed)
    script, events = generator.choices(EVENTS, k=8), [*generator.choices(EVENTS, k=5), "sings sings dances"]
    average = np.nanmean([figure_2(event, script[:i] + script[i + 1 :]) for i, event in enumerate(script)])
    expected = [figure_2(event, script) / average for event in events]
    np.testing.assert_allclose(glove().fits(script, events), expected, atol=1e-6)


@pytest.mark.parametrize("script", [[], ["light on"], ["light on", "Light on!"]])
def test_a_script_that_sets_no_standard_rejects_nothing(script):
    assert np.isnan(glove().fits(script, ["waiter sings"])).all()


@pytest.mark.parametrize("method", ["fits", "fitness"])
def test_unknown_words_are_skipped_but_an_event_of_nothing_else_is_named(method):
    with pytest.raises(PlaceoptError, match="'Xyzzy plugh'"):
        getattr(glove(), method)(["light on", "movie ends"], ["Xyzzy plugh"])
    first, second = glove().fits(EVENTS[:9], ["The WAITER's xyzzy sings.", "waiter sings"])
    assert first == second


@pytest.mark.parametrize(("make", "texts"), [(Overlap, ["...", "?"]), (lambda: Sif(VECTORS), ["light on"] * 2)])
def test_events_with_nothing_to_compare_score_zero(make, texts):
    assert make().fitness(texts[:1], texts[1:]).score([[0, 1]]) == [0]


def test_use_prefers_a_model_that_it_has_and_explains_a_failure(encoder, monkeypatch):
    Use()
    assert [call.kwargs["local_files_only"] for call in encoder.call_args_list] == [True]
    encoder.side_effect = OSError("offline")
    with pytest.raises(PlaceoptError, match=r"distiluse.*offline"):
        Use()
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(PlaceoptError, match="'use' extra"):
        Use()


def test_threads_get_what_one_thread_gets():
    evaluator = Sif(VECTORS)

    def run(start):
        script, events = EVENTS[start : start + 9], EVENTS[:2]
        return [*evaluator.fitness(script, events).score([list(range(11))]), *evaluator.fits(script, events)]

    with ThreadPoolExecutor(8) as pool:
        np.testing.assert_array_equal(list(pool.map(run, range(40))), [run(start) for start in range(40)])
