"""The one exception that users see."""


class SpectralBioError(Exception):
    """A problem the user can fix. The message is one line: the cause, then the remedy."""
