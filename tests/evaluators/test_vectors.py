import gzip
import os
import pickle
import random
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from placeopt.evaluators import vectors, vectors_cache, vectors_read
from placeopt.evaluators.vectors import WordVectors
from placeopt.optimizer import PlaceoptError

TEXT = "light 1 0.5 -2\ncafé 3e-1 4 5\non 6 7 8\n".encode()
EXPECTED = {"light": [1, 0.5, -2], "café": [0.3, 4, 5], "on": [6, 7, 8]}


def word2vec(*rows):
    return b"%d 3\n" % len(rows) + b"".join(word.encode() + b" " + np.float32(row).tobytes() for word, row in rows)


BINARY = word2vec(*EXPECTED.items())


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PLACEOPT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def large(monkeypatch):
    for module in (vectors, vectors_read):
        monkeypatch.setattr(module, "SMALL", 0)


@pytest.fixture(params=["small", "large"])
def either_size(request):
    if request.param == "large":
        request.getfixturevalue("large")


@pytest.fixture
def save(tmp_path):
    def save(content, name="vectors.txt"):
        path = tmp_path / name
        if name.endswith(".zip"):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("glove.840B.300d.txt", content)
                archive.writestr("__MACOSX/._glove.840B.300d.txt", "junk")
        else:
            path.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return path

    return save


def check(found):
    for word, vector in EXPECTED.items():
        assert found.get(word) == pytest.approx(vector)
    assert found.get("absent") is None


@pytest.mark.parametrize("name", ["vectors", "vectors.bin", "vectors.gz", "vectors.zip"])
@pytest.mark.parametrize("content", [TEXT, b"3 3\n" + TEXT, BINARY], ids=["glove", "word2vec", "binary"])
def test_reads_every_format(either_size, save, content, name, caplog):
    check(WordVectors(save(content, name)))
    assert caplog.text == ""


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + TEXT,
        b"\xef\xbb\xbf3 3\r\n" + TEXT.replace(b"\n", b" \r\n"),
        b"\n" + TEXT + b"\n \n",
        TEXT.rstrip(),
        TEXT + b"light 9 9 9\n",
        word2vec(("light", EXPECTED["light"]), ("light", [9, 9, 9]), *EXPECTED.items()),
        "on\u00a0top 9 9 9\non\u0085 9 9 9\n\u00a0 9 9 9\n".encode() + TEXT,
        b"on name@domain.com 9 9 9\n. . . 9 9 9\n" + TEXT,
        TEXT + b"caf\xc3 9 9 9\n# 9 9 9\n1999 9 9 9\n",
        TEXT.replace(b"light", b"Light") + b"On 9 9 9\nabsent 0 0 0\n",
    ],
)
def test_untidy_files_read_like_clean_ones(either_size, save, content):
    check(WordVectors(save(content)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT + b"one 1\n", "'one 1' should be a word and 3 numbers"),
        (TEXT + b"four 1 2 3 4\n", "'four 1 2 3 4' should be"),
        (TEXT + b"bare\n", "'bare' should be"),
        (TEXT + b"typo 1 x 3\n", "'typo 1 x 3' should be"),
        (b"3 4\n" + TEXT, "4 numbers"),
        (TEXT + b"bad 1 nan 3\n", "'bad' holds NaN"),
        (TEXT + b"big 1 1e99 3\n", "'big' holds NaN or infinity"),
        (word2vec(("bad", [1, np.nan, 3])), "'bad' holds NaN"),
        (b"9 3\n" + TEXT, "promises 9 words"),
        (BINARY[:-5], "unexpected end"),
        (gzip.compress(TEXT)[:-12], "ended before"),
        (b"PK\x03\x04 broken", "not a zip"),
        (b"", "no vectors"),
        (TEXT.replace(b"\n", b"\r"), "carriage return"),
        (b"audience sits down\n", "should be a word and numbers"),
        (TEXT.decode().encode("utf-16"), "neither UTF-8"),
        (pickle.dumps(EXPECTED), "pickle"),
        (vectors_read._FASTTEXT_MAGIC + bytes(9), "Cannot read word vectors"),
    ],
)
def test_bad_files_get_a_clear_error_and_leave_no_cache(either_size, save, cache, content, message):
    with pytest.raises(PlaceoptError, match=message):
        WordVectors(save(content))
    assert [path for path in cache.glob("*") if path.suffix != ".lock"] == []


@pytest.mark.parametrize("form", ["text", "binary", "fasttext"])
def test_agrees_with_gensim_and_leaves_random_state_alone(large, tmp_path, form):
    from gensim.models.fasttext import FastText, save_facebook_model

    model = FastText([[f"w{i}" for i in range(1100)]], vector_size=5, min_count=1, bucket=50, epochs=1, workers=1)
    path = tmp_path / "vectors"
    if form == "fasttext":
        save_facebook_model(model, str(path))
    else:
        model.wv.save_word2vec_format(str(path), binary=form == "binary")
    before = random.getstate(), pickle.dumps(np.random.get_state())  # noqa: NPY002
    found = WordVectors(path)
    assert (random.getstate(), pickle.dumps(np.random.get_state())) == before  # noqa: NPY002
    np.testing.assert_allclose([found.get(word) for word in model.wv.index_to_key], model.wv.vectors, atol=1e-7)


def test_a_zip_of_several_files_asks_which(save):
    path = save(b"light 1 2\n", "glove.zip")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("3d.txt", TEXT)
    with pytest.raises(PlaceoptError, match=r"3d\.txt; name one"):
        WordVectors(path)
    check(WordVectors(path / "3d.txt"))


def test_only_local_files_are_opened(save, tmp_path):
    for path in (save(TEXT).as_uri(), tmp_path, tmp_path / "missing.txt"):
        with pytest.raises(PlaceoptError, match="no file of word vectors"):
            WordVectors(path)


def test_a_small_file_leaves_no_cache(save, cache):
    WordVectors(save(TEXT))
    assert not cache.exists()


def test_the_source_is_read_again_only_when_it_or_the_format_changes(large, save, cache, monkeypatch):
    path = save(TEXT)

    def was_read():
        calls = []
        WordVectors(path, lambda *call: calls.append(call))
        return calls[-1:] == [(len(TEXT), len(TEXT))]

    assert [was_read(), was_read()] == [True, False]
    monkeypatch.setattr(vectors_cache, "VERSION", 0)
    assert [was_read(), was_read()] == [True, False]
    stat = path.stat()
    while path.stat().st_ctime_ns == stat.st_ctime_ns:
        os.utime(save(TEXT.replace(b"6", b"9")), ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert WordVectors(path).get("on")[0] == 9
    assert len(list(cache.glob("*.bin"))) == 1


def test_a_corrupt_cache_is_rebuilt(large, save, cache):
    path = save(TEXT)
    WordVectors(path)
    (file,) = cache.glob("*.bin")
    good = file.read_bytes()
    flipped = [good[:i] + bytes([good[i] ^ 0x41]) + good[i + 1 :] for i in range(len(good))]
    for damaged in (b"", good[:10], good[:-1], good + b"x", *flipped):
        file.unlink()
        file.write_bytes(damaged)
        check(WordVectors(path))
        assert file.read_bytes() == good


def test_an_interrupted_first_use_leaves_nothing(large, save, cache):
    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        WordVectors(save(TEXT), interrupt)
    assert [path for path in cache.glob("*") if path.suffix != ".lock"] == []


def test_an_unwritable_cache_names_the_setting(large, save, cache):
    cache.write_text("a file is in the way")
    with pytest.raises(PlaceoptError, match="PLACEOPT_CACHE"):
        WordVectors(save(TEXT))


def test_of_two_processes_one_fills_the_cache_and_neither_needs_gensim(save):
    path = save(b"".join(b"w%d %d 1 2\n" % (i, i) for i in range(100_000)))
    code = (
        "import sys; from placeopt.evaluators.vectors import WordVectors; calls = []\n"
        "found = WordVectors(sys.argv[1], lambda *call: calls.append(call))\n"
        "print(bool(calls), found.get('w77777')[0], 'gensim' in sys.modules)"
    )
    processes = [subprocess.Popen([sys.executable, "-c", code, path], stdout=subprocess.PIPE) for _ in range(2)]
    outputs = sorted(process.communicate()[0].strip() for process in processes)
    assert outputs == [b"False 77777.0 False", b"True 77777.0 False"]
