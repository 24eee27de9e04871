import gzip
import io
import zipfile

import pytest

from plymill.model.errors import InputError
from plymill.reading.event_files import EventFiles
from plymill.reading.limits import Limits
from plymill.reading.rating_list import ListedPlayer
from plymill.reading.sources import sources_of
from plymill.reading.unpack import EVENT_NAMES
from tests.reading.reading import pgn
from tests.reading.test_trf import PAIR

START = f"{'ID Number':15}{'Name':61}Fed Sex Tit  WTit OTit           FOA "
ANN = f"{'617822':15}{'Lee, Ann':61}FRA F   IM   WGM{'':21}"
BOB = f"{'55':15}{'Roy, Bob':61}IND M{'':32}"
COMBINED = (
    f"{START}SRtng SGm SK RRtng RGm Rk BRtng BGm BK B-day Flag\r\n"
    f"{ANN}2438  9   10 2300  0   20              1986  w\r\n"
    f"{BOB}0     0   40                           0000\r\n"
)
SINGLE = f"{START}OCT26 Gms K  B-day Flag\n{ANN}2300  0   20 1986  w\n"
XML = (
    '<?xml version="1.0"?>\n<playerslist><player><fideid>617822</fideid><name>Lee, Ann</name>'
    "<country>FRA</country><sex>F</sex><title>IM</title><w_title>WGM</w_title><o_title/>"
    "<rating>2438</rating><k>10</k><rapid_rating>2300</rapid_rating><rapid_k>20</rapid_k>"
    "<blitz_rating></blitz_rating><birthday>1986</birthday></player><player><fideid>55</fideid>"
    "<name>O&apos;Roy, Bob</name></player></playerslist>"
)
LISTED = ListedPlayer(
    *(617822, "Lee, Ann", "FRA", "f", "IM", "WGM", 1986),
    ratings={"standard": 2438, "rapid": 2300},
    k={"standard": 10, "rapid": 20},
)


def zipped(**files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in files.items():
            archive.writestr(name.replace("__", "."), text)
    return packed.getvalue()


def sorted_out(given, ids=(617822,), names=()):
    with EventFiles(sources_of(given, print, names=EVENT_NAMES), Limits()) as files:
        return list(files.games()), files.trfs, files.rating_lists(ids, names)


@pytest.mark.parametrize("text", [COMBINED, XML], ids=["txt", "xml"])
@pytest.mark.parametrize("pack", [str.encode, lambda text: zipped(players_list__xml=text)])
def test_only_the_sought_are_kept_of_a_list(text, pack):
    _, _, [listed] = sorted_out(pack(text))

    assert listed.players == (LISTED,)


@pytest.mark.parametrize(("text", "name"), [(COMBINED, "bob roy"), (XML, "Bob O'Roy")])
def test_a_player_without_an_id_is_sought_by_name(text, name):
    _, _, [listed] = sorted_out(text.encode(), (), [name])

    assert [(each.fide_id, each.ratings, each.birth_year) for each in listed.players] == [
        (55, {}, None)
    ]


def test_a_single_list_has_its_month_in_its_header_and_its_kind_in_its_name():
    _, _, [listed] = sorted_out(zipped(rapid_rating_list__txt=SINGLE))

    assert (listed.month, listed.players[0].ratings) == ("2026.10", {"rapid": 2300})


def test_files_are_told_apart_by_content_in_a_folder_and_in_a_zip(tmp_path):
    files = {"games__pgn": pgn(), "export__txt": PAIR, "b__trf": PAIR, "players_list__xml": XML}
    for name, text in files.items():
        (tmp_path / name.replace("__", ".")).write_text(text)

    for given in (tmp_path, zipped(**files)):
        games, trfs, lists = sorted_out(given)
        assert ([each.error for each in games], len(trfs), len(lists)) == ([None], 2, 1)


def test_a_list_that_is_cut_short_is_refused():
    with pytest.raises(InputError, match="cut short"):
        sorted_out(gzip.compress((COMBINED * 50).encode())[:-12])
