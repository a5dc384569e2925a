"""Stanford CoreNLP's XML: a chain for each entity, by coreference and dependencies."""

from collections import defaultdict
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from placeopt.evaluators.nnsm.chains import POSITIONS, Chain, ChainEvent, chain_event, position_of
from placeopt.optimizer import PlaceoptError

_GRAPHS = ("collapsed-ccprocessed", "enhanced-plus-plus", "enhanced", "collapsed", "basic")
"""Best first: the richer ones give conjoined verbs their shared subject."""


def read_chains(text: str) -> list[Chain]:
    """The chains of one document."""
    if "<!DOCTYPE" in text:
        raise PlaceoptError("XML with a DOCTYPE is refused, since it can define entities; CoreNLP writes none")
    try:
        return _chains(ElementTree.fromstring(text.lstrip()))
    except ElementTree.ParseError as error:
        raise PlaceoptError(f"malformed XML: {error}") from None
    except (LookupError, ValueError) as error:
        raise PlaceoptError(f"not CoreNLP's XML with lemmas, tags and dependencies: {error} is missing") from None


def _chains(root: Element) -> list[Chain]:
    sentences = dict(enumerate(root.iterfind("document/sentences/sentence"), 1))
    tokens = {
        (number, index): (_field(token, "lemma").lower(), _field(token, "POS"))
        for number, sentence in sentences.items()
        for index, token in enumerate(sentence.iterfind("tokens/token"), 1)
    }
    entities: dict[tuple[int, int], int] = {}
    for entity, mentions in enumerate(root.iterfind("document/coreference/coreference")):
        # The representative mention comes first, and says what the pronouns mean.
        heads = [(int(_field(mention, "sentence")), int(_field(mention, "head"))) for mention in mentions]
        entities |= dict.fromkeys(heads, entity)
        tokens |= {head: tokens[heads[0]] for head in heads if tokens[head][1].startswith("PRP")}
    chains: dict[int, list[ChainEvent]] = defaultdict(list)
    for number, sentence in sentences.items():
        for verb, dependents in sorted(_dependents(sentence).items()):
            lemma, tag = tokens[number, verb]
            if tag.startswith("VB"):
                words = [(relation, tokens[number, i][0], entities.get((number, i))) for i, relation in dependents]
                for entity, event in _events(lemma, words):
                    chains[entity].append(event)
    return list(chains.values())


def _field(element: Element, name: str) -> str:
    if not (text := element.findtext(name, "").strip()):
        raise ValueError(f"the <{name}> of a <{element.tag}>")
    return text


def _dependents(sentence: Element) -> dict[int, list[tuple[int, str]]]:
    """Each token's dependents and their relations, in the sentence's order."""
    # Old versions, such as the one behind the CMU corpus, name the graph in the tag.
    graphs = {element.get("type", element.tag): element for element in sentence}
    names = [name for kind in _GRAPHS if (name := f"{kind}-dependencies") in graphs]
    if not names:
        raise ValueError("the <dependencies> of a <sentence>")
    found: dict[int, dict[int, str]] = defaultdict(dict)
    for link in graphs[names[0]]:
        ends = {end.tag: int(end.attrib["idx"]) for end in link}
        if ends["governor"]:
            found[ends["governor"]].setdefault(ends["dependent"], link.attrib["type"])
    return {governor: sorted(relations.items()) for governor, relations in found.items()}


def _events(verb: str, dependents: list[tuple[str, str, int | None]]) -> Iterator[tuple[int, ChainEvent]]:
    """The verb as each entity among its (relation, lemma, entity) dependents takes part in it."""
    verb = "_".join([verb, *(word for relation, word, _ in dependents if relation.endswith("prt"))])
    arguments = [
        (position, word, entity)
        for position in POSITIONS
        for relation, word, entity in dependents
        if position_of(relation) == position
    ]
    seen = set()
    for index, (position, _, entity) in enumerate(arguments):
        if entity is not None and entity not in seen:
            seen.add(entity)
            yield entity, chain_event(verb, position, (word for i, (_, word, _) in enumerate(arguments) if i != index))
