"""Reading and writing users' files."""

from placeopt.evaluators.script import Script
from placeopt.files.disk import read_text, write_bytes, write_text
from placeopt.files.scripts import Document, read_script, read_scripts, write_script

__all__ = [
    "Document",
    "Script",
    "read_script",
    "read_scripts",
    "read_text",
    "write_bytes",
    "write_script",
    "write_text",
]
