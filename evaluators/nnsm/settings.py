"""What can be chosen about a model and its training."""

from dataclasses import dataclass

from placeopt.optimizer.params import Settings, setting


@dataclass(frozen=True)
class Params(Settings):
    """The defaults did best on a development split of the script corpora."""

    predicate_only: bool = False
    ordered: bool = True
    """A matrix A for each place in the window. The paper's single A gives a chain and its reverse the same score."""
    repeats: bool = True
    """A learned bonus for a word that a neighbour also has. The paper has none."""
    feed_predictions: bool = False
    """In training, predict each part from the model's guesses at the parts before, rather than from the true ones."""
    dimensions: int = setting(64, 1, 2048)
    hidden: int = setting(64, 1, 2048)
    dropout: float = setting(0.2, 0, 0.95)
    l2: float = setting(0.3, 0, 1000)
    """The weight of half the squared norm, beside the summed loss of one batch."""
    learning_rate: float = setting(0.1, 1e-6, 1)
    batch_size: int = setting(1000, 1, 100_000)
    epochs: int = setting(40, 1)
    patience: int = setting(3, 1)
    """Stop after this many epochs without a better held-out perplexity."""
    min_count: int = setting(0, 0)
    """Rarer words become UNK. 0 is the paper's 100, scaled to the corpus."""


PAPER = Params(ordered=False, repeats=False, feed_predictions=True, dimensions=50, hidden=50, dropout=0.5, l2=0.01)
"""The paper names no learning rate and no number of epochs."""
