"""`placeopt chains`."""

from pathlib import Path

import click

from placeopt.cli.terminal import remark, reporting, say, visible

_EXAMPLES = """\b
Examples:
  placeopt chains corenlp_plot_summaries/ --output movies.chains
  placeopt chains scripts.jsonl --min-count 1
"""


@click.command(epilog=_EXAMPLES)
@click.argument("sources", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--output", type=click.Path(path_type=Path), help="Write the chains here instead of printing them.")
@click.option("--min-length", type=click.IntRange(min=1), default=2, show_default=True, help="Drop shorter chains.")
@click.option(
    "--min-count",
    type=click.IntRange(min=1),
    help="Write rarer words as UNK.  [default: 100 per million events, as in Modi's paper]",
)
def chains(sources: tuple[Path, ...], output: Path | None, min_length: int, min_count: int | None) -> None:
    """Extract event chains for the nnsm model.

    SOURCES are files or folders, plain or gzipped: CoreNLP's XML with dependencies and coreference, lines of
    verb->dependency events, or scripts. An event is written verb->position(argument,argument).
    """
    from placeopt.evaluators.nnsm.chains import ChainEvent, chains_of
    from placeopt.evaluators.nnsm.vocabulary import Vocabulary
    from placeopt.files import write_text
    from placeopt.files.chains import read_corpus, render

    if output and any(output.resolve() == source.resolve() for source in sources):
        raise click.UsageError("the chains would replace their source: name another output")
    with reporting("Reading", "file") as progress:
        corpus = read_corpus(sources, min_length, progress)
    found = chains_of(corpus)
    vocabulary = Vocabulary.count(found, min_count or 0)
    for document in corpus.values():
        document[:] = ([ChainEvent(*row) for row in vocabulary.decode(vocabulary.encode(chain))] for chain in document)
    if output:
        write_text(output, render(corpus))
    else:
        say("\n".join(map(visible, render(corpus).splitlines())))
    remark(
        f"{len(corpus):,} documents, {len(found):,} chains, {sum(map(len, found)):,} events; "
        f"{vocabulary.rare['verbs']:,} rare verbs and {vocabulary.rare['arguments']:,} rare arguments became UNK"
    )
