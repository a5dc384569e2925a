"""How fast the nnsm model trains, and how fast it scores orders."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

import click
import numpy as np
from numpy.typing import ArrayLike

from placeopt.evaluators.nnsm.chains import POSITIONS, ChainEvent
from placeopt.evaluators.nnsm.evaluator import Nnsm
from placeopt.evaluators.nnsm.settings import Params
from placeopt.evaluators.nnsm.vocabulary import Vocabulary
from placeopt.optimizer import Problem, optimize
from placeopt.optimizer.arrays import Ints


def training_speed(events: int) -> Iterator[str]:
    """Chains of ten events, whose words follow Zipf's law over as many as the paper's corpus has."""
    from placeopt.evaluators.nnsm.training import Trainer

    rng = np.random.default_rng(0)

    def words(size: int) -> list[str]:
        shares = 1 / np.arange(1, size + 1)
        return [f"w{rank}" for rank in rng.choice(size, events, p=shares / shares.sum())]

    flat = list(map(ChainEvent, words(703), rng.choice(POSITIONS, events).tolist(), words(46_644), words(46_644)))
    chains = [flat[start : start + 10] for start in range(0, events, 10)]
    start = time.perf_counter()
    trainer = Trainer(Vocabulary.count(chains), chains, Params(), seed=0)
    ready = time.perf_counter()
    trainer.epoch()
    size = f"{events:,} events | {_size(trainer.vocabulary)}"
    yield f"| word2vec and set-up, {size} | {ready - start:.0f} s |"
    yield f"| one epoch, {size} | {time.perf_counter() - ready:.0f} s |"


def scoring_speed(orders: int) -> Iterator[str]:
    """The bundled model on 15 events, starting each time with no window scored."""
    evaluator, rng = Nnsm(), np.random.default_rng(0)
    words = evaluator.model.vocabulary.words
    texts = [f"{rng.choice(words['verbs'][2:200])} the {rng.choice(words['arguments'][2:])}" for _ in range(15)]
    for strategy, n in (("exhaustive", 10), ("ga", 5), ("pso", 5), (None, 12), (None, 10), (None, 5), (None, 0)):
        timed = _Timed(evaluator.fitness(texts[:n], texts[n:]).function)
        if strategy:
            optimize(Problem.from_function(timed, n, 15 - n), strategy)
        else:
            batches = rng.permuted(np.tile(np.arange(15), (orders, 1)), axis=1)
            batches[batches < n] = np.tile(np.arange(n), orders)
            for batch in np.array_split(batches, 100):
                timed(batch)
        work = f"{timed.orders:,} {f'orders of `{strategy}`' if strategy else 'random orders'}, n = {n}, k = {15 - n}"
        yield f"| {work} | {_size(evaluator.model.vocabulary)} | {timed.orders / timed.seconds:,.0f} orders/s |"


@dataclass
class _Timed:
    function: Callable[[Ints], ArrayLike]
    orders: int = 0
    seconds: float = 0

    def __call__(self, orders: Ints) -> ArrayLike:
        self.orders += len(orders)
        self.seconds -= time.perf_counter()
        scores = self.function(orders)
        self.seconds += time.perf_counter()
        return scores


def _size(vocabulary: Vocabulary) -> str:
    return f"{len(vocabulary.words['verbs']):,}, {len(vocabulary.words['arguments']):,}"


@click.command(help=__doc__)
@click.option("--events", type=click.IntRange(min=0), default=1_000_000, help="Events to train on; 0 skips training.")
@click.option("--orders", type=click.IntRange(min=100), default=100_000, help="Random orders to score.")
def main(events: int, orders: int) -> None:
    click.echo("| Work | Verbs, arguments | Speed |\n| --- | --- | --- |")
    for row in chain(scoring_speed(orders), training_speed(events) if events else ()):
        click.echo(row)


if __name__ == "__main__":
    main()
