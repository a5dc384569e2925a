"""`placeopt fetch`."""

import click

from placeopt.cli.terminal import remark, reporting


@click.command()
@click.argument("what", type=click.Choice(["glove"]))
@click.option("--url", help="Download the zip from here instead: a mirror, or a file: URL.")
@click.option("--force", is_flag=True, help="Download again, and replace the earlier download.")
def fetch(what: str, url: str | None, force: bool) -> None:
    """Download word vectors for the glove and sif evaluators.

    GloVe 840B is a 2 GB download and takes 5 GB in all, in your cache folder or in $PLACEOPT_CACHE.

    \b
    Example:
      placeopt fetch glove
      placeopt solve script.txt --insert "light on" --evaluator glove
    """
    from placeopt.evaluators.vectors import WordVectors
    from placeopt.evaluators.vectors_fetch import GLOVE_URL, fetch_glove

    with reporting("Downloading", "B") as progress:
        path = fetch_glove(url or GLOVE_URL, progress, force)
    with reporting("Indexing", "B") as progress:
        WordVectors(path, progress)
    remark(f"{path} is ready: --evaluator {what} now needs no --vectors.")
