import re
from pathlib import Path

import pytest
from babel.messages.extract import extract_from_dir

import plymill.wording
from plymill.model.choices import Format
from plymill.model.errors import InputError
from plymill.render.formats import render
from plymill.wording.language import LANGUAGES, catalogue, language_named
from tests.render.reports import FOOLS_MATE, scored, written


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_a_catalogue_has_every_message_with_its_fields_and_no_other(language):
    messages = {found[2] for found in extract_from_dir(Path(plymill.wording.__file__).parent)}
    translations = catalogue(language)._catalog

    assert translations.keys() - {""} == messages
    for message in messages:
        assert {*re.findall("{.*?}", translations[message])} == {*re.findall("{.*?}", message)}


@pytest.mark.parametrize("format", Format)
def test_every_format_has_the_explanations_in_the_language_asked_for(format):
    text = "".join(render(scored(FOOLS_MATE), format, per_move=True, language="pt-BR"))

    assert "g4 permite mate com 2... Dh4#." in " ".join(text.split())


def test_a_pgn_keeps_its_english_moves_and_loses_its_old_explanations():
    portuguese = "".join(render(scored(FOOLS_MATE), Format.PGN, language="pt-BR"))

    assert written(scored(portuguese), Format.PGN) == written(scored(FOOLS_MATE), Format.PGN)


def test_an_unknown_language_is_refused():
    with pytest.raises(InputError, match="one of en, pt-BR"):
        language_named("../pt_BR")
