"""The baselines and the measures, on examples small enough to work out."""

import itertools
import math

import numpy as np
import pytest

from placeopt.evaluators.nnsm.baselines import MostFrequent, MultiProtagonist, Unigram, baselines
from placeopt.evaluators.nnsm.chains import ChainEvent
from placeopt.evaluators.nnsm.metrics import adversarial, evaluate
from placeopt.evaluators.nnsm.vocabulary import Vocabulary


def chains(*texts):
    return [[ChainEvent(verb, "subj") for verb in text] for text in texts]


def counted(baseline, train, *options):
    vocabulary = Vocabulary.count(train, predicate_only=True)
    return vocabulary, baseline(vocabulary, vocabulary.cases(train), *options)


def windows_of(vocabulary, test):
    cases = vocabulary.cases(test)
    return cases.windows(cases.centres)


def verbs(vocabulary, events):
    return "".join(verb for (verb,) in vocabulary.decode(events))


# Six events of three kinds. Add-one over NULL, UNK, a, b and c gives 1, 1, 4, 3 and 2 elevenths, worth three events.
TRAIN = chains("abc", "aba")
A, B, C, UNSEEN = ((count + 3 * share / 11) / 9 for count, share in ((3, 4), (2, 3), (1, 2), (0, 1)))


def test_unigram():
    vocabulary, unigram = counted(Unigram, TRAIN)
    windows = windows_of(vocabulary, chains("abcz"))
    assert np.exp(unigram.log_probabilities(windows)) == pytest.approx([A, B, C, UNSEEN])
    assert verbs(vocabulary, unigram.likeliest(windows, 2)[3]) == "ab"


def test_most_frequent_knows_five_words():
    vocabulary, frequent = counted(MostFrequent, chains("aaaa", "bbb", "cc", "dd", "ee", "f"))
    windows = windows_of(vocabulary, chains("aef"))
    assert np.exp(frequent.log_probabilities(windows)) == pytest.approx([4 / 13, 2 / 13, 0])
    assert verbs(vocabulary, frequent.likeliest(windows, 50)[0]) == "abcde"


def test_multi_protagonist_averages_its_neighbours():
    # The pairs are ab, ac, bc, ab, aa, ba: four start with a, two of them ab; two end with c, one of them bc.
    vocabulary, pairs = counted(MultiProtagonist, TRAIN, 1)
    scores = pairs.log_probabilities(windows_of(vocabulary, chains("abc", "b")))
    assert np.exp(scores[[1, 3]]) == pytest.approx([((2 + B) / 5 + (1 + B) / 3) / 2, B])


def test_multi_protagonist_ranks_by_the_papers_sum():
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("abcdef"), 8, p=np.arange(1, 7) / 21)) for _ in range(12)]
    vocabulary, pairs = counted(MultiProtagonist, chains(*texts), 2)
    seen = [(text[i], text[j]) for text in texts for i in range(8) for j in range(i + 1, min(i + 4, 8))]
    unigram = counted(Unigram, chains(*texts))[1].log_probabilities(windows_of(vocabulary, chains("abcdef")))
    prior = dict(zip("abcdef", np.exp(unigram), strict=True))

    def follows(a, b):
        return math.log((seen.count((a, b)) + 2 * prior[b]) / (sum(first == a for first, _ in seen) + 2))

    test = "fadbceefd"
    for i, found in enumerate(pairs.likeliest(windows_of(vocabulary, chains(test)), 6)):
        before, after = test[max(0, i - 3) : i], test[i + 1 : i + 4]
        sums = {e: sum(follows(a, e) for a in before) + sum(follows(e, b) for b in after) for e in "abcdef"}
        assert verbs(vocabulary, found) == "".join(sorted(sums, key=sums.get, reverse=True))


@pytest.mark.parametrize("name", ["Most frequent", "Unigram", "M-Pr"])
def test_a_baselines_probabilities_sum_to_one_over_full_events(name):
    train = [[ChainEvent("cook", "subj", "pasta", "pot"), ChainEvent("eat", "obj", "pasta")] * 2]
    vocabulary = Vocabulary.count(train)
    events = list(itertools.product(*map(range, vocabulary.sizes)))
    windows = windows_of(vocabulary, train)[[1] * len(events)]
    windows[:, 3] = events
    assert np.exp(baselines(vocabulary, train)[name].log_probabilities(windows)).sum() == pytest.approx(1)


def test_recall_accuracy_and_perplexity():
    vocabulary, unigram = counted(Unigram, TRAIN)
    result = evaluate(unigram, vocabulary.cases(chains("ab", "zc")))
    assert result[:3] == pytest.approx((3 / 4, 1 / 4, (A * B * UNSEEN * C) ** -0.25))


def test_recall_stops_at_fifty():
    train = [[ChainEvent(f"v{rank}", "subj")] * (60 - rank) for rank in range(60)]
    vocabulary, unigram = counted(Unigram, train)
    assert evaluate(unigram, vocabulary.cases([chain[:1] for chain in train])).recall == pytest.approx(50 / 60)


def test_accuracy_counts_each_part():
    usual, other = ChainEvent("cook", "subj", "pasta"), ChainEvent("eat", "subj", "pasta", "fork")
    vocabulary = Vocabulary.count([[usual, usual, other]])
    unigram = baselines(vocabulary, [[usual, usual, other]])["Unigram"]
    assert evaluate(unigram, vocabulary.cases([[usual, other]])).accuracy == (4 + 2) / 8


def test_adversarial_cloze_wins_ties_and_loses():
    vocabulary, unigram = counted(Unigram, TRAIN)
    cases = vocabulary.cases(chains("abc"))
    assert adversarial(unigram, cases, cases.centres, vocabulary.encode(chains("bbb")[0])).tolist() == [1, 0.5, 0]


def test_adversarial_cloze_compares_whole_chains():
    vocabulary, pairs = counted(MultiProtagonist, TRAIN, 1)
    texts = ["abcabacbbca", "cb"]
    cases = vocabulary.cases(chains(*texts))

    def total(text):
        return pairs.log_probabilities(windows_of(vocabulary, chains(text))).sum()

    expected = [(1 + np.sign(total(t) - total(t[:i] + "c" + t[i + 1 :]))) / 2 for t in texts for i in range(len(t))]
    assert adversarial(pairs, cases, cases.centres, vocabulary.encode(chains("c" * 13)[0])).tolist() == expected
