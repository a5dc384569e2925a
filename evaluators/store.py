"""Model folders: a manifest that names the kind of model and its format version, beside the model's own files."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from placeopt.optimizer import PlaceoptError

MANIFEST = "placeopt.json"


def read_manifest(folder: str | os.PathLike[str]) -> dict[str, Any]:
    """The manifest of a model of any kind."""
    try:
        manifest = json.loads(Path(folder, MANIFEST).read_bytes())
    except OSError as error:
        raise PlaceoptError(f"{folder} is not a model folder: cannot read its {MANIFEST} ({error.strerror})") from None
    except ValueError as error:
        raise PlaceoptError(f"the model in {folder} is corrupt: {MANIFEST}: {error}") from None
    if not isinstance(manifest, dict) or not isinstance(manifest.get("kind"), str) or "version" not in manifest:
        raise PlaceoptError(f"the model in {folder} is corrupt: {MANIFEST} gives no kind and version")
    return manifest


def open_folder(folder: str | os.PathLike[str], kind: str, version: int) -> dict[str, Any]:
    """The manifest of a model that must be of this kind and format version."""
    manifest = read_manifest(folder)
    if manifest["kind"] != kind:
        raise PlaceoptError(f"{folder} holds a model of kind {manifest['kind']!r}, but this needs kind {kind!r}")
    if manifest["version"] != version:
        raise PlaceoptError(
            f"the model in {folder} has format version {manifest['version']!r}, and this placeopt reads version "
            f"{version}: upgrade placeopt"
        )
    return manifest


def check_target(folder: str | os.PathLike[str]) -> None:
    """Refuse a place where saving a model would fail or destroy something. Call it before training starts."""
    target = Path(folder).resolve()
    if target.exists():
        if not target.is_dir():
            raise PlaceoptError(f"{folder} is a file; a model is saved as a folder")
        ours = {MANIFEST, *read_manifest(target).get("files", ())} if (target / MANIFEST).exists() else set()
        if others := sorted({path.name for path in target.iterdir()} - ours):
            raise PlaceoptError(f"{folder} holds files that are not a model's, such as {others[0]}: name a new folder")
        if target == Path.cwd():
            raise PlaceoptError("a model cannot replace the working directory: name a folder inside it")
    parent = next(path for path in target.parents if path.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise PlaceoptError(f"cannot create {folder}: {parent} is not a writable folder")


@contextmanager
def save_folder(folder: str | os.PathLike[str], kind: str, version: int, meta: Mapping[str, Any]) -> Iterator[Path]:
    """Yield a folder to fill. It replaces `folder` only once it is complete."""
    check_target(folder)
    target = Path(folder).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{target.name}.", dir=target.parent))
    new, old = scratch / "new", scratch / "old"
    try:
        new.mkdir()
        yield new
        manifest = {"kind": kind, "version": version, **meta, "files": sorted(path.name for path in new.iterdir())}
        (new / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
        if target.exists():
            target.rename(old)
        new.rename(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        shutil.rmtree(scratch)
