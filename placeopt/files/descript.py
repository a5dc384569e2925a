"""DeScript's published XML."""

from xml.etree import ElementTree

from placeopt.evaluators.script import Script
from placeopt.optimizer import PlaceoptError


def read_scripts(text: str) -> list[Script]:
    """The `script` elements, whose items are in the order of their slots."""
    try:
        scripts = list(ElementTree.fromstring(text.lstrip()).iter("script"))
    except ElementTree.ParseError as error:
        raise PlaceoptError(f"malformed XML: {error}") from None
    if not scripts:
        raise PlaceoptError("XML, but not DeScript's: it has no <script> element")
    return [Script(_events(script), id=script.get("id", "")) for script in scripts]


def _events(script: ElementTree.Element) -> tuple[str, ...]:
    try:
        items = sorted(script.iter("item"), key=lambda item: int(item.attrib["slot"]))
        return tuple(text for item in items if (text := item.attrib["original"].strip()))
    except (KeyError, ValueError):
        raise PlaceoptError(f"script {script.get('id')}: every <item> needs a numeric slot and an original") from None
