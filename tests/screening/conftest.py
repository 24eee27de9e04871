import pytest

from plymill.games.records import game_of_record
from plymill.ratings.fide import TimeControl
from plymill.screening.tagged import baseline_of
from tests.screening.made_up import HELPED, made_up_event, screened


@pytest.fixture(scope="session")
def baseline():
    return baseline_of(map(game_of_record, made_up_event(1)), TimeControl.STANDARD, "last year")


@pytest.fixture(scope="session")
def event():
    return made_up_event(helped=HELPED)


@pytest.fixture(scope="session")
def screening(event, baseline):
    return screened(event, baseline)
