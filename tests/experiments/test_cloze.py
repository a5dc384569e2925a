import pytest
from click.testing import CliRunner

from experiments import cloze, cloze_speed

pytest.importorskip("torch")


def test_a_users_corpus_gets_all_four_tables(tmp_path):
    (tmp_path / "c.txt").write_text("a->nsubj b->dobj c->nsubj d->nsubj e->prep_in\n" * 20)
    arguments = ["--corpus", tmp_path / "c.txt", "--seeds", "2", "--output", tmp_path / "out.md"]
    text = CliRunner().invoke(cloze.main, list(map(str, arguments)), catch_exceptions=False).stdout
    assert text == (tmp_path / "out.md").read_text()
    assert text.count("70 training events, 20 test events") == 2
    assert "| Unigram | 1.000 (0.27) | 20.00 (23.79) |" in text


def test_the_training_benchmark_runs():
    assert "one epoch, 500 events" in list(cloze_speed.training_speed(500))[1]
