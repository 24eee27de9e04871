import codecs

import pytest

from plymill.model.errors import InputError
from plymill.reading.unpack import BLOCK_BYTES
from tests.reading.reading import ITALIAN, ITALIAN_PGN, codes, pgn, read, read_one, sans

TWO = pgn(White="Ádám") + pgn("1. d4 d5", "1/2-1/2", White="Cy")


def gist(games):
    return [(game.tags, sans(game)) for game in games]


@pytest.mark.parametrize(
    "data",
    [
        *(TWO.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        codecs.BOM_UTF16_BE + TWO.encode("utf-16-be"),
        TWO.encode("cp1252"),
        TWO.replace("Ádám", "A\u0301da\u0301m"),
        TWO.replace("\n[Event", "\n\ufeff[Event"),
        *(
            TWO.replace("\n", end)
            for end in ("\r", "\r\n", "\r\r\n", "\n\n", " \t\n", " ", "\u2028")
        ),
        TWO.replace("\n\n", "\n"),
        TWO.replace("\n\n[", "[").replace("]\n", "]"),
        TWO.replace("\n", "\n    "),
        "> " + TWO.replace("\n", "\n> "),
        TWO.replace(" ", "\u00a0"),
        TWO.replace(' "', " „").replace('"]', "“]"),
        TWO.replace(' "', " «\u00a0").replace('"]', "\u00a0»]"),
        TWO.replace('"', "'"),
        TWO.replace('"', ""),
        TWO.replace("[Black", "Black"),
        TWO.replace("[Black", "a remark\n[Black"),
        TWO.replace('"]', '"'),
        TWO.replace('"]', "]"),
        TWO.replace("[", "[ ").replace("]", " ]"),
        TWO.replace(' "', '"'),
        TWO.replace(' "', ': "'),
        TWO.replace("[White", "[WHITE").replace("[Result", "[result"),
        TWO.replace("1/2-1/2", "½\u2013½").replace("1-0", "1 \u2013 0"),
        TWO.replace("1/2-1/2", "½-½").replace("1-0", "1\u20130").encode("cp1252"),
        TWO.replace("1/2-1/2", "0.5-0.5").replace("1-0", "1:0"),
        TWO.replace(" 1-0\n", "\n").replace(" 1/2-1/2\n", " *\n"),
        TWO.replace("[Black", "; a remark\n% another\n[Black"),
        TWO.replace("[Black", "{a remark}\n[Black"),
        TWO + "\x1a",
        TWO + "\0" * 5000,
    ],
    ids=lambda data: ascii(data[:20]),
)
def test_a_file_reads_the_same_however_it_was_saved(data):
    assert gist(read(data)) == gist(read(TWO))


@pytest.mark.parametrize(
    ("page", "white", "black"),
    [
        ("cp1252", "Müller, Jörg", "Hübner, Robert"),
        ("cp1252", "Sørensen, Åke", "Conceição, João"),
        ("cp1252", "García, José", "O\u2019Brien, Seán"),
        ("cp1250", "Wojtaszek, Radosław", "Świercz, Dariusz"),
        ("cp1250", "Dvořák, Jiří", "Ljubojević, Ljubomir"),
        ("cp1251", "Таль, Михаил", "Ли, Пётр"),
        ("cp1253", "Παπαδόπουλος, Γιώργος", "Νικολαΐδης"),
        ("cp1254", "Y\u0131lmaz, Bar\u0131ş", "Erdoğmuş, Yağ\u0131z"),
        ("koi8-r", "Ботвинник, Михаил", "Смыслов, Василий"),
        ("gbk", "丁立人", "王皓"),
    ],
)
def test_names_in_a_code_page_are_read_as_written(page, white, black):
    tags = read_one(pgn(White=white, Black=black).encode(page)).tags

    assert (tags["White"], tags["Black"]) == (white, black)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("blocks", [0, 20], ids=["early", "late"])
def test_a_single_accent_is_read_wherever_it_first_comes(encoding, blocks):
    plain = pgn("1. e4 {" + "x" * BLOCK_BYTES + "}") * blocks + pgn()

    games = read(plain.encode() + pgn(White="Réti").encode(encoding))

    assert [game.tags["White"] for game in games] == ["Ann"] * (blocks + 1) + ["Réti"]


def test_a_file_of_mixed_code_pages_keeps_its_games():
    files = [("Müller, Jörg", "cp1252"), ("Таль, Михаил", "cp1251"), ("Hráč", "utf-8")]

    games = read(b"".join(pgn(White=name).encode(encoding) for name, encoding in files))

    assert [sans(game) for game in games] == [ITALIAN] * 3


def test_a_draw_in_a_code_page_is_a_draw():
    game = read_one(pgn(result="½-½").encode("cp1252"))

    assert (sans(game), game.tags["Result"]) == (ITALIAN, "1/2-1/2")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_characters_lines_and_games_survive_the_edges_of_blocks(encoding):
    one = pgn("1. e4 {" + "é♞" * 200 + "} Ke7", White="Игрок").replace("\n", "\r\n")
    count = 4 * BLOCK_BYTES // len(one)

    games = read((one * count).encode(encoding), max_game_bytes=2000)

    assert [(game.tags["White"], game.error.line) for game in games] == [
        ("Игрок", 6 + 7 * number) for number in range(count)
    ]


@pytest.mark.parametrize(
    ("tag", "value"),
    [
        ('[Site "The "Old" Hall"]', 'The "Old" Hall'),
        (r'[Site "The \"Old\" Hall \\ [2]"]', 'The "Old" Hall \\ [2]'),
        ('[Site "C:\\games\\"]', "C:\\games\\"),
        ('[Site "The Old\nHall"]', "The Old Hall"),
        ("[Site “King\u2019s {Head”]", "King\u2019s {Head"),
        ('[Site "1-0; (a"]', "1-0; (a"),
        ('[Site ""]', ""),
        ("[Site]", ""),
    ],
)
def test_a_tag_keeps_its_text(tag, value):
    game = read_one(pgn().replace("[White", f"{tag}\n[White"))

    assert (game.tags["Site"], game.tags["White"], sans(game)) == (value, "Ann", ITALIAN)


def test_a_tags_name_may_have_a_space():
    assert (
        read_one(pgn().replace("[Result", '[White Elo "1500"]\n[Result')).tags["WhiteElo"] == "1500"
    )


@pytest.mark.parametrize(
    "bare", ["1. d4 d5 2. c4", "1. d4 d5 2. c4 {the gambit}", "1. d4 d5 2. c4 resigns 1-0"]
)
def test_a_game_without_tags_may_stand_among_others(bare):
    assert [sans(game) for game in read(f"{pgn()}{bare}\n\n{pgn()}")] == [
        ITALIAN,
        "d4 d5 c4",
        ITALIAN,
    ]


def test_tags_that_disagree_leave_a_warning():
    twice = read_one(pgn().replace("[Result", '[Round "1"]\n[Round "2"]\n[Result'))
    other_result = read_one(pgn().replace("Nf6 1-0", "Nf6 0-1"))

    assert (twice.tags["Round"], codes(twice)) == ("2", ["conflicting_tags"])
    assert (other_result.tags["Result"], codes(other_result)) == ("1-0", ["conflicting_tags"])


@pytest.mark.parametrize("result", ["0-0", "+/-", "-:+", "--+", "1/2-0", "1-0", "*", "1-0 ff"])
@pytest.mark.parametrize("repeated", [True, False])
def test_a_forfeit_is_a_game_without_moves(result, repeated):
    forfeit = pgn("", result) if repeated else pgn("", result).replace(f"\n {result}\n", "")

    games = read(forfeit + pgn() + forfeit)

    assert [(sans(game), game.tags["Result"]) for game in games] == [
        ("", result),
        (ITALIAN, "1-0"),
        ("", result),
    ]


def test_a_game_of_tags_alone_takes_none_of_the_next_games():
    first, second = read('[White "Cy"]\n[Black "bye"]\n\n' + pgn())

    assert (first.tags.get("Event"), second.tags["Event"]) == (None, "Open")


@pytest.mark.parametrize(
    "prose",
    [
        "Subject: [Club] Round 3\n\nHello {all (we won 1.5-0.5; 1-0 on top)\n",
        "1. Ann - Bob 1-0\n2. Cy - Di 0-1\n",
        "1. e4 is what she always plays, and then Nf3 Nc6.\n",
        "I wonder whether\n1. d4 d5 2. c4 would have been better, or\ne4 e5 Nf3 as last year.\n",
        "I expected 1. d4 d5 2. c4 instead.\n",
        "[Ann's notes]\n",
        "[Round 3]\n\nSome words.\n",
        "```pgn\n",
        "-----\n",
        "ï»¿",
    ],
)
def test_prose_around_games_is_dropped_with_a_warning(prose):
    games = read(prose + pgn() + prose + pgn() + prose)

    assert [sans(game) for game in games] == [ITALIAN] * 2
    assert [set(codes(game)) for game in games] == [{"dropped_text"}] * 2


def test_a_signature_after_a_game_with_no_result_is_dropped():
    game = read_one(pgn().replace("Nf6 1-0", "Nf6") + "-- \nAnn, captain of team B2\n")

    assert sans(game) == ITALIAN
    assert "dropped_text" in codes(game)


@pytest.mark.parametrize("between", [" 1-0\n", " 1-0 ", "\n\n", "\n", " *\n\nAnd then:\n"])
def test_games_without_tags_are_told_apart(between):
    games = read(f"{ITALIAN_PGN}{between}1. d4 d5")

    assert [sans(game) for game in games] == [ITALIAN, "d4 d5"]


@pytest.mark.parametrize(
    "text", ["1. e4 e5", "e4 e5", "e2e4 e7e5\n", "{Hi} 1. e4 e5 *", "1.e4!\ne5"]
)
def test_bare_moves_are_a_game(text):
    assert sans(read_one(text)) == "e4 e5"


@pytest.mark.parametrize("stump", ['[Event "Op', '[Event "A"]\n[White "An', pgn()[:-7]])
def test_a_cut_file_joined_to_another_costs_one_game(stump):
    cut, whole = read(stump + pgn())

    assert (bool(cut.error), sans(whole), whole.tags["Event"]) == (True, ITALIAN, "Open")


@pytest.mark.parametrize("fault", ["{never closed", "(2. d4", "{a {b", "(2. d4 {c"])
def test_a_bracket_left_open_costs_only_its_own_game(fault):
    games = read(pgn(f"1. e4 e5 2. Nf3 {fault} Nc6") + pgn("1. e4 {fine} e5 (1... c5)") + pgn())

    assert [sans(game) for game in games] == ["unclosed", "e4 e5", ITALIAN]
    assert games[0].error.line == 6


def test_a_download_may_stop_anywhere_and_never_passes_for_whole():
    last = pgn("1. e4 {é} d5 (1... e5) 2. exd5 Nf6 3. Bb5+ Nbd7 4. Nf3 a6 5. O-O", "1/2-1/2")
    data = (pgn() + last.rstrip()).encode()

    for size in range(len(pgn()) + 1, len(data) - len("-1/2")):
        whole, cut = read(data[:size])

        assert (sans(whole), whole.warnings) == (ITALIAN, ())
        assert sans(cut) == "truncated" or codes(cut) == ["ends_early"], data[:size]


SHUFFLED = "nrkbbqrn/pppppppp/8/8/8/8/PPPPPPPP/NRKBBQRN w KQkq - 0 1"


@pytest.mark.parametrize(
    ("tags", "fen", "chess960"),
    [
        ({"FEN": "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"}, None, False),
        ({"FEN": "4k3/8/8/8/8/8/8/R3K3 b Q \u2013"}, "4k3/8/8/8/8/8/8/R3K3 b Q - 0 1", False),
        ({"FEN": "4k3/8/8/8/8/8/8/R3K3 w KQkq e3 0 1"}, "4k3/8/8/8/8/8/8/R3K3 w Q - 0 1", False),
        ({"FEN": "4k3/8/8/8/8/8/8/RK6 w A - 0 1"}, "4k3/8/8/8/8/8/8/RK6 w Q - 0 1", True),
        ({"FEN": "4k3/8/8/8/8/8/8/4K1R1 w K - 0 1"}, "4k3/8/8/8/8/8/8/4K1R1 w - - 0 1", False),
        ({"FEN": SHUFFLED}, SHUFFLED, True),
        ({"Variant": "Fischer Random"}, None, True),
        ({"Variant": "From Position", "FEN": ""}, None, False),
    ],
)
def test_a_start_position_is_made_standard(tags, fen, chess960):
    game = read_one(pgn("", **tags))

    assert (game.error, game.start_fen, game.chess960) == (None, fen, chess960)
    assert game.start().is_valid()


@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        ({"FEN": "8/8/8/8/8/8/8/R3K3 w - - 0 1"}, "missing king"),
        ({"FEN": "4k3/8/8/8/8/8/8/K3R3 w - - 0 1"}, "opposite check"),
        ({"FEN": "4k3/8/8/8/8/8/8/R3K3 w - - 0 99999999999"}, "counter"),
        ({"FEN": "4k3/8/8"}, "cannot be read"),
        ({"Variant": "Atomic"}, "Atomic"),
        ({"Variant": "Three-check"}, "Three-check"),
    ],
)
def test_no_engine_is_given_a_bad_start(tags, cause):
    assert cause in read_one(pgn("1. Kd1", **tags)).error.message


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b"", "empty"),
        (codecs.BOM_UTF8 + b" \r\n", "empty"),
        (b"\n<!DOCTYPE html><p>1. e4 e5 2. Nf3</p>", "HTML"),
        ("<html lang='en'>".encode("utf-16"), "HTML"),
        (b"<h1>404 Not Found</h1>", "HTML"),
        (b"\0\0,\0.\1\0\0\0\x19\0\0\x04\xbb" * 40, "ChessBase"),
        (b"%PDF-1.7\n", "PDF"),
        (b"{\\rtf1\\ansi 1. e4 e5}", "RTF"),
        (b"7z\xbc\xaf\x27\x1c", "7z"),
        (b"White,Black\nAnn,Bob\n", "No games"),
        (b"4k3/8/8/8/8/8/8/R3K3 w Q - 0 1\n", "No games"),
        (b'{"error": "Not found"}', "Not found"),
        (b'{"games": []}', "No games"),
    ],
)
def test_what_is_no_game_file_is_refused_by_name(data, name):
    with pytest.raises(InputError, match=name):
        read(data)


@pytest.mark.parametrize("remark", ["; rated 1850, born 2001-03", "1850", "(1850)"])
def test_a_remark_after_a_tag_does_not_split_its_game(remark):
    game = read_one(pgn().replace('"Ann"]', f'"Ann"] {remark}'))

    assert (game.tags, game.moves) == (read_one(pgn()).tags, read_one(pgn()).moves)
