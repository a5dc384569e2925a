"""The base error."""


class PlaceoptError(Exception):
    """Bad input, with a message written for the person who gave it."""
