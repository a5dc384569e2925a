"""The one download: GloVe 840B, on request."""

import zipfile
from collections.abc import Iterator
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from placeopt.evaluators.vectors import fetched_glove
from placeopt.evaluators.vectors_cache import filling
from placeopt.evaluators.vectors_read import Progress
from placeopt.optimizer.errors import PlaceoptError

GLOVE_URL = "https://huggingface.co/stanfordnlp/glove/resolve/main/glove.840B.300d.zip"


def _download(url: str, progress: Progress | None) -> Iterator[bytes]:
    try:
        with urlopen(url, timeout=60) as response:
            done, total = 0, int(response.headers.get("Content-Length", 0))
            while block := response.read(1 << 20):
                yield block
                done += len(block)
                if progress:
                    progress(done, max(done, total))
    except (OSError, ValueError, HTTPException) as error:
        raise PlaceoptError(f"Cannot download {url}: {error}") from error
    if done < total:
        raise PlaceoptError(f"The download of {url} broke off after {done} of {total} bytes. Try again.")


def fetch_glove(url: str = GLOVE_URL, progress: Progress | None = None, force: bool = False) -> Path:
    """Download the zip into the cache folder, unless it is there. A failed download changes nothing."""
    path = fetched_glove()
    with filling(path) as staging:
        if force or not zipfile.is_zipfile(path):
            with staging.open("wb") as file:
                file.writelines(_download(url, progress))
            if not zipfile.is_zipfile(staging):
                raise PlaceoptError(f"{url} did not give a zip file.")
            staging.replace(path)
    return path
