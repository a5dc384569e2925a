import gzip

import pytest

from placeopt import PlaceoptError
from placeopt.evaluators.nnsm.chains import ChainEvent, chains_of, split
from placeopt.evaluators.nnsm.vocabulary import Vocabulary
from placeopt.files.chains import read_corpus, render

# "Mary picked up 3 from Tom. She was thanked by him." Each graph is (relation, governor, dependent) by sentence.
WORDS = ["Mary/NNP pick/VBD up/RP 3/CD from/IN Tom/NNP", "she/PRP be/VBD thank/VBN by/IN he/PRP"]
GRAPHS = {
    "stanford": ["root 0 2, nsubj 2 1, prt 2 3, dobj 2 4, prep_from 2 6", "nsubjpass 3 1, auxpass 3 2, agent 3 5"],
    "ud1": ["nsubj 2 1, compound:prt 2 3, dobj 2 4, nmod:from 2 6, case 6 5", "nsubjpass 3 1, nmod:agent 3 5"],
    "ud2": ["nsubj 2 1, compound:prt 2 3, obj 2 4, obl:from 2 6, obl:tmod 2 5", "nsubj:pass 3 1, obl:agent 3 5"],
}


def corenlp(style="ud2"):
    sentences = ""
    for words, graph in zip(WORDS, GRAPHS[style], strict=True):
        token = "<token><lemma>{}</lemma><POS>{}</POS></token>"
        link = '<dep type="{}"><governor idx="{}"/><dependent idx="{}"/></dep>'
        tokens = "".join(token.format(*word.split("/")) for word in words.split())
        links = "".join(link.format(*dependency.split()) for dependency in graph.split(", "))
        name = "collapsed-ccprocessed-dependencies"
        links = (
            f"<{name}>{links}</{name}>"
            if style == "stanford"
            else f'<dependencies type="{name}">{links}</dependencies>'
        )
        sentences += f"<sentence><tokens>{tokens}</tokens><basic-dependencies/>{links}</sentence>"
    mention = "<mention><sentence>{}</sentence><head>{}</head></mention>".format
    entities = "".join(f"<coreference>{mention(1, a)}{mention(2, b)}</coreference>" for a, b in ((1, 1), (6, 5)))
    return f"<root><document><sentences>{sentences}</sentences><coreference>{entities}</coreference></document></root>"


def read(tmp_path, name, text, min_length=2):
    (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return read_corpus([tmp_path / name], min_length)


def lines(corpus):
    return [" ".join(map(str, chain)) for chain in chains_of(corpus)]


@pytest.mark.parametrize("style", GRAPHS)
def test_a_folder_of_corenlp_documents_gives_a_chain_for_each_entity(tmp_path, style):
    (tmp_path / "42.xml.gz").write_bytes(gzip.compress(corenlp(style).encode()))
    (tmp_path / "README.txt").write_text("open the folder\nread the files\n")
    corpus = read_corpus([tmp_path])
    assert list(corpus) == ["42"]
    assert lines(corpus) == [
        "pick_up->subj(NUMB,tom) thank->obj(tom,NULL)",
        "pick_up->prep(mary,NUMB) thank->subj(mary,NULL)",
    ]


def test_a_chain_file_keeps_its_documents(tmp_path):
    text = "\ufeff<DOCNAME>a\r\n<UUID>1\nBuy->nsubj pay->nsubjpass \ngo->dobj\n\n<DOCNAME>b\nsit->prep_at eat->agent"
    corpus = read(tmp_path, "news.txt", text)
    assert list(corpus) == ["a", "b"]
    assert lines(corpus) == ["buy->subj pay->obj", "sit->prep eat->subj"]


def test_chains_outside_any_document_can_be_split(tmp_path):
    assert len(read(tmp_path, "bare", "a->nsubj b->dobj\nc->nsubj d->tmod\n")) == 2


def test_a_script_is_seen_by_its_commonest_subject(tmp_path):
    text = "customer sits down\nwaiter greets the customer\ncustomer orders soup from the waiter\nchef heats soup\n"
    assert lines(read(tmp_path, "s.txt", text)) == [
        "sit_down->subj greet->obj(waiter,NULL) order->subj(soup,waiter) heat->NULL(chef,soup)"
    ]


def test_a_menu_path_does_not_make_a_script_a_chain_file(tmp_path):
    assert chains_of(read(tmp_path, "s.txt", "File->Save\nclose the window\n"))[0][1].verb == "close"


def test_written_chains_read_back_the_same(tmp_path):
    corpus = read(tmp_path, "d.xml", corenlp().replace("Tom<", "T (o), m-&gt;<"))
    corpus["odd name"] = [[ChainEvent("UNK", "NULL", "UNK"), ChainEvent("go", "prep")]]
    assert read(tmp_path, "out.jsonl", render(corpus)) == corpus


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.xml", corenlp()[:-9], "a.xml: malformed XML"),
        ("a.xml", '<!DOCTYPE root [<!ENTITY name "Mary">]>' + corenlp(), "DOCTYPE"),
        ("a.xml", corenlp().replace("lemma>", "word>"), "<lemma> of a <token>"),
        ("a.xml", corenlp().replace("<head>6", "<head>60"), "not CoreNLP's XML"),
        ("a.xml", corenlp().replace("dependencies", "links"), "<dependencies>"),
        ("a.xml", corenlp().replace("coreference>", "other>"), "no chain of 2"),
        ("a.xml.gz", gzip.compress(corenlp().encode(), mtime=0)[:-20], "cannot read"),
        ("a.txt", "", "no chain of 2"),
        ("a.txt", "eat->nsubj\ngo->nsubj home", "line 2: 'home'"),
        ("a.txt", "eat -> nsubj go -> nsubj", "line 1"),
        ("a.txt", "<CHAINS>2\n", "upgrade"),
    ],
    ids=lambda value: value if len(value) < 25 else "text",
)
def test_a_bad_corpus_is_refused(tmp_path, name, text, message):
    with pytest.raises(PlaceoptError, match=message):
        read(tmp_path, name, text)


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("placeopt.files.chains.MAX_FILE_BYTES", 100)
    with pytest.raises(PlaceoptError, match="limit"):
        read(tmp_path, "a.gz", gzip.compress(b"eat->nsubj " * 10))


def test_the_cut_off_scales_with_the_corpus():
    # Three hundredths of the paper's corpus, so three occurrences stand for its hundred.
    chain = [ChainEvent(verb, "subj") for verb in ["say"] * 31_200 + ["eat"] * 3 + ["go"] * 2]
    vocabulary = Vocabulary.count([chain])
    assert vocabulary.words["verbs"] == ["NULL", "UNK", "say", "eat"]
    assert vocabulary.decode(vocabulary.encode(chain[-1:])) == [("UNK", "subj", "NULL", "NULL")]


def test_a_split_keeps_documents_whole_whatever_their_order():
    corpus = {str(number): [[ChainEvent("go", "subj")]] * number for number in range(10)}
    rest, held_out = split(corpus, 0.2)
    assert (len(rest), len(held_out), rest | held_out) == (8, 2, corpus)
    assert split(dict(reversed(corpus.items())), 0.2) == (rest, held_out)
