"""The one exception that users see, and text that is safe to show them."""

import re

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


class SpectralBioError(Exception):
    """A problem the user can fix. The message is one line: the cause, then the remedy."""


def printable(text: str) -> str:
    """With the characters that a terminal would obey spelt out, as in `\\x1b`."""
    return _CONTROLS.sub(lambda found: f"\\x{ord(found[0]):02x}", text)
