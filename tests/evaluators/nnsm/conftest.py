import numpy as np
import pytest

from placeopt.evaluators.nnsm.chains import ChainEvent
from placeopt.evaluators.nnsm.model import Model
from placeopt.evaluators.nnsm.network import shapes
from placeopt.evaluators.nnsm.settings import Params
from placeopt.evaluators.nnsm.vocabulary import Vocabulary


@pytest.fixture(
    params=[{}, {"ordered": False, "repeats": False}, {"predicate_only": True}], ids=["best", "paper", "predicates"]
)
def model(request):
    """Random weights over a tiny vocabulary."""
    params = Params(dimensions=4, hidden=5, **request.param)
    chain = [ChainEvent("cook", "subj", "pasta", "pot"), ChainEvent("eat", "subj", "pasta"), ChainEvent("go", "obj")]
    vocabulary = Vocabulary.count([chain], predicate_only=params.predicate_only)
    rng = np.random.default_rng(0)
    wanted = shapes(vocabulary, params) | {"typical": (5,)}
    return Model(vocabulary, params, {name: rng.normal(size=size).astype(np.float16) for name, size in wanted.items()})


@pytest.fixture
def windows(model):
    return np.random.default_rng(1).integers(model.vocabulary.sizes, size=(6, 7, len(model.vocabulary.sizes)))
