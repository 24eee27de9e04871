"""The languages, and their gettext catalogues."""

import gettext
import io
from functools import cache
from importlib.resources import files

from plymill.model.errors import InputError

DEFAULT_LANGUAGE = "en"
LOCALES = files("plymill.wording") / "locales"
#: As BCP 47 tags. English is the language of the source, and has no catalogue.
LANGUAGES = (
    DEFAULT_LANGUAGE,
    *sorted(each.name.removesuffix(".po").replace("_", "-") for each in LOCALES.iterdir()),
)
_PIECE_LETTERS = "KQRBN"


def language_named(name: str) -> str:
    """Return the language that *name* asks for, or one that differs from it by its region alone.

    >>> language_named("pt_br"), language_named("pt"), language_named("en-GB")
    ('pt-BR', 'pt-BR', 'en')
    """
    tag = name.strip().lower().replace("_", "-")
    exact = (each for each in LANGUAGES if each.lower() == tag)
    akin = (each for each in LANGUAGES if each.partition("-")[0] == tag.partition("-")[0])
    if found := next(exact, None) or next(akin, None):
        return found
    raise InputError(f"The language must be one of {', '.join(LANGUAGES)}.")


@cache
def catalogue(language: str) -> gettext.NullTranslations:
    if language_named(language) == DEFAULT_LANGUAGE:
        return gettext.NullTranslations()
    # Imported here, as every command would wait for it.
    from babel.messages import mofile, pofile

    compiled = io.BytesIO()
    with (LOCALES / f"{language_named(language).replace('-', '_')}.po").open("rb") as source:
        mofile.write_mo(compiled, pofile.read_po(source))
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)


def own_name(language: str) -> str:
    # Translators: the name of your language, in that language.
    return catalogue(language).gettext("English")


def N_(message: str) -> str:  # noqa: N802
    """Mark a message for the catalogues, which is translated where it is used."""
    return message


def local_san(text: str, language: str = DEFAULT_LANGUAGE) -> str:
    """Return moves in SAN with the piece letters of *language*.

    >>> local_san("12. Nxe5 Rd8 13. Kh1 b1=Q", "pt-BR")
    '12. Cxe5 Td8 13. Rh1 b1=D'
    """
    return text if language == DEFAULT_LANGUAGE else text.translate(_letters(language))


@cache
def _letters(language: str) -> dict[int, str]:
    # Translators: the letters of the king, queen, rook, bishop and knight.
    letters = catalogue(language).gettext("K Q R B N").split()
    return dict(zip(map(ord, _PIECE_LETTERS), letters, strict=True))
