"""The languages, and their message catalogues."""

DEFAULT_LANGUAGE = "en"


def local_san(text: str, language: str = DEFAULT_LANGUAGE) -> str:
    """Return moves in SAN with the piece letters of *language*."""
    return text
