import pytest

from tests.events.screening.made_up import HELPED, made_up_baseline, made_up_event, screened


@pytest.fixture(scope="session")
def baseline():
    return made_up_baseline()


@pytest.fixture(scope="session")
def event():
    return made_up_event(helped=HELPED)


@pytest.fixture(scope="session")
def screening(event, baseline):
    return screened(event, baseline)
