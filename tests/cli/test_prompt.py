"""`fastttr advise`, with piped input and at a terminal."""

import io
import os
import re
import select
import subprocess
import sys
import time
from functools import partialmethod

import pytest

import fastttr as ttr
from fastttr._cli.main import main
from tests.helpers import FASTTTR


@pytest.fixture
def advise(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def call(arguments, *lines, status=0, deals="--deals 2"):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        assert main(["advise", *arguments.split(), *deals.split()]) == status
        return "".join(capsys.readouterr())

    return call


def in_order(text, *parts):
    for part in parts:
        assert part in text
        text = text[text.index(part) + len(part) :]


def test_an_evening_in_switzerland(advise):
    text = advise(
        "switzerland --names Me,Ann --seed 1 --save game.json",
        *("zur countries, france italia, france, bern chur, bas bri", "1 2 3", 0),
        *("me bas deutsch", "ann kreuz deutsch", "orange", "me kreuz deu white"),
        *("drop italia france", "drop fra", "hold fra ita", "hold france", "status", 0),
    )
    in_order(
        text,
        "Kept: Zürich–France (7) or Deutschland (3)",
        "You claim Basel–Deutschland (Basel)",
        "Ann claims Kreuzlingen–Deutschland (Kreuzlingen west)",
        "You claim Kreuzlingen–Deutschland (Kreuzlingen east)",
        "you hold no ticket between Italia and France",
        *("Dropped France–", "Held by Me: France–", "you already hold"),
        "Deutschland takes 4 cars, Österreich takes",
    )
    assert len(ttr.Advisor.load("game.json").status()) == 3


def test_an_evening_in_germany(advise):
    text = advise(
        "germany --names Me,Ann,Bob --seed 1 --save game.json",
        *(
            "kiel dortmnd",
            1,
            "best",
            "me berlin leipzig take red blue",
            "ann ham kiel pink",
            "standings",
        ),
        *("passengers ann 2 green", "bob passengers white", "passengers bob = none"),
        *("me kiel dan take 3 red", "draw 4 long", "skip", "standings", 0),
    )
    assert text.count(": long, ") == 5
    assert text.count("This leaves out 2 passengers") == 1
    assert text.count("No winner can be named") == text.count("To complete a hand") == 2
    in_order(
        text,
        *("passengers [WHO]", "Passengers taken: 1 red + 1 blue", "type: passengers WHO"),
        *("Bob: 1 white", "Bob: none", "at most 1 passenger"),
    )
    assert ttr.Advisor.load("game.json").passengers("Ann") == {"green": 2}


def test_the_prompt_keeps_to_a_maps_rules(advise):
    text = advise(
        "europe 1912-mega --players 2 --seed 1 --save a.json", "1 2", "skip", "passengers red", 0
    )
    in_order(text, "at most 1 long ticket may be kept", "this board has no passengers")
    assert "passengers [WHO]" not in text


@pytest.mark.parametrize(
    ("players", "advice"), [("", "players is not known"), ("--players 2", "Chance to finish")]
)
def test_the_reference_game(advise, tmp_path, players, advice):
    sl, lr, nv, oc = "Saint Louis", "Little Rock", "Nashville", "Oklahoma City"
    (tmp_path / "board").write_text(f"{sl}:{lr}:2\n{sl}:{nv}:2\n{lr}:{oc}:2\n{lr}:{nv}:3")
    (tmp_path / "tickets").write_text(f"{sl}:{oc}\n{nv}:{oc}\n{lr}:{nv}")
    dealt = [t.points for t in ttr.Advisor(ttr.load_board("board", "tickets")).draw().tickets]
    keep_c = dealt.index(3) + 1
    keep_a = [points for points in dealt if points != 3].index(4) + 1
    text = advise(
        f"board tickets {players} --seed 0 --save game.json",
        *(0, keep_c, keep_a, 0, 7),
        *(4, f"  {lr} ", sl, 7, 5, sl, nv, 7, 4, lr, nv, 7, 5, lr, oc, 7),
        *(4, "Nowhere", 4, nv, oc, 4, lr, nv, 4, lr, oc),
        *(6, 0, 1, 8, 0),
        deals="",
    )
    in_order(
        text,
        *(
            advice,
            "2 more must be kept",
            "(3): open",
            "(3 cars",
            "(4): open",
            "(4 cars",
        ),
        *("2 points, 2 cards", "(2 cars", "(2 cars", "claims Saint", "(3 cars", "(2 cars"),
        *("4 points, 3 cards", "(3): done", "(2 cars", "(3): done", "(4): impossible"),
        *("unknown city", "no route", "you already own", "already owns"),
        *("5 points, impossible", "1 more must be kept", "+2", "+4", "+3", "-4", "-5"),
    )
    (tmp_path / "board").unlink()
    assert ttr.Advisor.load("game.json").score().total == 0


def test_one_line_moves_and_resuming(advise):
    text = advise(
        "europe --names Me,Ann,Bob,Cy --save game.json",
        *("edi par, par wien, brest ven", "best", "ann par fra white", "bo lon edi", "or"),
        *("cards 2 ora 3 red loco", "me mun wien pay 2 ora loco", "bob station zur"),
        *("me s b", "me pariss wien", "frobnicate", "someone ber dan", "undo", "cy hold kyi soc"),
        *("plan", "afford", "path lis kyi", "worth", "reach", "rescue", "standings", "1", "2", "3"),
        "picture map.svg",
        deals="--deals 0",
    )
    in_order(text, "Which one", "could be", "did you mean 'Paris'", "try help", "Undid", "Wrote")
    assert text.count("Sorry") == 3
    assert "Do not draw" in text and "Trains left" in text
    advisor = ttr.Advisor.load("game.json")
    assert [(s.route.color, s.owner) for s in advisor.claimed_routes()] == [
        ("white", 1),
        ("orange", 2),
        ("orange", 0),
    ]
    assert (advisor.cards, len(advisor.status())) == ({"red": 3}, 3)
    advise("--resume game.json", "unclaim fra par", "unstation zur", "drop cy kyi soc")
    assert len(ttr.Advisor.load("game.json").claimed_routes()) == 2


def test_the_start_of_a_name_will_do_after_a_command(advise):
    text = advise(
        "europe --names Me,Ann,Bob",
        *("skip", "taken an ber war purple", "hold bo edi par", "station bo rom", "station an"),
        *("hold an kha", "unclaim an ber war"),
    )
    in_order(text, "Ann claims", "Held by Bob", "Roma for Bob", "Angora for Me", "Held by Me")
    assert "Sorry" not in text


def test_names_and_words_as_they_are_typed_or_completed(advise):
    text = advise(
        "europe --names Me,Mary-Jo,Zoë_B",
        *("skip", "Mary-Jo par fra white", "station Mary-Jo rom", "zoe Station ber"),
        *("me mun wien PAY 3 ora", "cards None"),
    )
    in_order(text, "Mary-Jo claims", "Roma for Mary-Jo", "Berlin for Zoë_B", "You claim")
    assert "Sorry" not in text


def test_surplus_words_are_not_ignored(advise):
    text = advise(
        "europe --names Me,Quinn --save game",
        *("quit", "skip", "q par fra white", "me mun wien", "undo par fra"),
    )
    in_order(text, "skip goes to the menu", "Quinn claims", "undo takes nothing after it")
    assert len(ttr.Advisor.load("game").claimed_routes()) == 2


def test_help_explains_the_words_of_a_turn(advise):
    text = advise("usa --players 2", "skip", "help takes", "help keeps", "help plan", "help xyz")
    in_order(text, "> help takes", "WHO takes red", "> help keeps", "WHO keeps 2", "most points")
    assert text.count("Sorry") == 1


def test_help_during_a_draw_and_on_one_entry(advise):
    text = advise("usa --players 2", "help", "skip", "help uncl", "cl den oma", deals="--deals 0")
    assert text.count("Type a number to keep") == 2 and "Sorry" not in text
    entry, claim = text.split("> help uncl")[1].split("> cl")
    assert "unclaim [WHO]" in entry and "undo" not in entry and "You claim Denver" in claim


def test_the_start_of_two_players_names_claims_for_neither(advise):
    text = advise("usa --names Me,Clara,Clive --save game", "skip", "cl den oma", deals="--deals 0")
    assert "could be clara or clive" in text and not ttr.Advisor.load("game").claimed_routes()


def test_a_twin_is_claimed_and_taken_back_by_its_id(advise, tmp_path):
    (tmp_path / "board").write_text("Ayr:Bath:2\nAyr:Bath:5")
    lines = "me ayr bath 1", "unclaim ayr bath 0", "seat1 ayr-bath:0", "unclaim ayr bath 0"
    text = advise("board --players 4 --save game", *lines, deals="")
    assert text.count("Sorry") == 1 and "(2 gray) is not claimed" in text
    assert ttr.Advisor.load("game").owners.tolist() == [ttr.FREE, 0]


def test_the_end_of_input_loses_nothing(advise):
    text = advise("usa", 2, "skip", "me salt l den red", "6")
    path = text.rpartition(" in ")[2].strip()
    advisor = ttr.Advisor.load(path)
    os.unlink(path)
    assert len(advisor.my_routes()) == 1 and advisor.pending


@pytest.mark.parametrize("content", ["notes", '{"format": 99}'])
def test_other_files_are_left_untouched(advise, tmp_path, content):
    (tmp_path / "other").write_text(content)
    advise("--resume other", status=2)
    advise("usa --save other", status=2)
    assert "already exists" in advise("usa --save game", 2, "skip", "save other")
    assert (tmp_path / "other").read_text() == content


@pytest.mark.slow
def test_tab_and_ctrl_c_at_a_terminal(tmp_path):
    pty = pytest.importorskip("pty")
    pytest.importorskip("readline")
    ours, theirs = pty.openpty()
    command = [*FASTTTR, "advise", "usa", "--save", str(tmp_path / "game")]
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs)

    def wait_for(text):
        seen, deadline = b"", time.monotonic() + 120
        while text.encode() not in seen:
            assert time.monotonic() < deadline and b"Traceback" not in seen, seen
            if select.select([ours], [], [], 1)[0]:
                seen += os.read(ours, 4096)

    try:
        for expected, keys in [
            ("How many", "2\n"),
            ("Keep: ", "skip\n"),
            ("\n> ", "me salt\t"),
            ("Lake_City", "hel\n"),
        ]:
            wait_for(expected)
            os.write(ours, keys.encode())
        wait_for("\n> ")
        time.sleep(0.2)  # Until readline is waiting for a key, it does not look for signals.
        process.send_signal(2)
        wait_for("Cancelled")
        os.write(ours, b"\n0\n")
        assert process.wait(30) == 0
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
    assert ttr.Advisor.load(tmp_path / "game").trains() == 42


def test_the_best_play(advise, tmp_path):
    (tmp_path / "board").write_text("Ayr:Bath:2\nBath:Cork:4")
    lines = "best", "cards 6 red", "best", "best 1", "best soon", 0
    in_order(
        advise("board", *lines, deals=""),
        *("do not know your cards", "Score 9, proven best", "Score 7, proven best", "4 red"),
        "best takes the number of turns",
    )


@pytest.mark.slow
def test_hints_and_likely_tickets(advise):
    text = advise(
        "usa --players 2",
        *("skip", "someone sea por", "likely", "likely nobody", "hint", "cards 3 red"),
        *("hint 9999 red", "hint 2 red 2 blue loco", 0),
    )
    in_order(
        text, "Guesses", "is not a player", "Sorry", "at most 5 face-up", "Win chance", "Assumed"
    )


def test_a_hint_tries_every_way_to_keep_a_short_opening_offer(europe):
    advisor = ttr.Advisor(europe, players=3)
    advisor.offer([("Edinburgh", "Paris"), ("Paris", "Wien"), ("Brest", "Venezia")])
    assert advisor.hint(deals=1).candidates == 4


@pytest.mark.slow
def test_a_hint_does_not_return_a_ticket_that_is_kept(advise):
    text = advise("usa --players 2", "den elp, bos mia, sea new york", "1", "hint", "best", 0)
    moves = re.findall(r"^\d  (Keep .*)", text.split("Win chance")[1], re.MULTILINE)
    assert len(moves) == 3 and all(move.startswith("Keep Denver") for move in moves)


def test_the_advice_on_a_draw_follows_what_is_told_and_worth_says_whether_to_draw(advise):
    text = advise("usa --players 2", "cards 9 loco", "status", "best", "worth", 0)
    in_order(text, "Final score", "4 random cards", "You hold 9 loco", "Final score")
    assert text.count("Cars with") == 2 and text.count("random cards") == 1
    in_order(text, "> worth", "A draw ", "Do not draw", "Estimates")


def test_a_line_that_both_sets_and_adds_cards_is_refused(advise):
    text = advise(
        "usa", 2, "skip", "cards 2 blue + 1 red", "cards 1 green +2 red", "cards +1 red", 0
    )
    in_order(text, "start with + or -", "You hold 2 red + 2 blue.")


def test_cards_come_and_go(advise):
    text = advise(
        "europe --names Me,Ann --save game",
        *("skip", "cards 3 red + 1 loco", "cards +1 green", "+3 white blue -red", "cards -2 red"),
        *("cards -1 red", "cards 2 red -1 blue", "cards +", "me par fra white", "station wien"),
        "station roma pay blue loco",
    )
    in_order(
        text,
        "You hold 3 red + 1 green + 1 locomotive.",
        "You hold 2 red + 1 green + 1 blue + 3 white + 1 locomotive.",
        *("so cannot", "start with + or -", "name a card after each sign"),
        *("Taken from your cards: 3 white", "Taken from your cards: 1 "),
    )
    assert "Back in your hand: 3 white" in advise("--resume game", "unclaim par fra")
    advise("--resume game", "unstation wien", "unstation roma")
    assert ttr.Advisor.load("game").cards == {"green": 1, "blue": 1, "white": 3, "locomotive": 1}


@pytest.fixture
def quick_hints(monkeypatch):
    monkeypatch.setattr(ttr.Advisor, "hint", partialmethod(ttr.Advisor.hint, deals=2))


@pytest.mark.usefixtures("quick_hints")
def test_the_row_and_the_counts_are_told_once(advise):
    text = advise(
        "usa --names Me,Ann,Bob --save game",
        *("hint", "cards 2 red", "best", "hint 3 red 2 blue", "row -red +loco", "row -green"),
        *("counts ann 6 cards 3 tickets", "bob has 4 2", "counts bob +2 cards", "counts bob lots"),
    )
    in_order(text, "Keep: hint\nBest: keep", "Kept:", "does not have", "cannot read 'lots'")
    text = advise("--resume game", "hint", "counts")
    in_order(text, "Best:", "Face up: red, red, blue, blue, locomotive.", "Bob         6        2")
    assert "Assumed: Ann" not in text and "random" not in text


def test_afford_leads_with_my_plan(advise):
    lines = "skip", "hold den elp", "cards 6 red 4 loco", "afford", "afford all"
    _, few, every = advise("usa --players 4", *lines).split("> afford")
    rows = few.splitlines()[3:-1]
    assert [row.endswith("yes") for row in rows] == [True] * 2 + [False] * 4
    assert "Santa Fe" in rows[0] and " 15 " in rows[2]
    assert f"For the other {every.count(')') - len(rows)}," in few


@pytest.mark.slow
@pytest.mark.usefixtures("quick_hints")
@pytest.mark.parametrize("name", ttr.list_boards())
def test_every_answer_fits_80_columns(advise, name):
    board = ttr.load_board(name)
    whole = ttr.simulate(board, ["greedy"] * 2, 1).replay(0)
    game = ttr.Game(board, 2, whole.seed)
    while game.turn < whole.turn // 2 or game.phase != "turn" or game.current_player:
        game.step(whole.history[len(game.history)])
    position = ttr.Advisor.from_game(game).to_dict() | {"names": ["Me", "Ann"]}
    ttr.Advisor.from_dict(board, position).save("game")
    questions = "board mine status score plan afford worth reach rescue standings best likely map"
    ends = f"path {board.tickets[0].city_a} : {board.tickets[0].city_b}"
    text = advise(
        "--resume game", *questions.split(), "afford all", ends, "hint", "picture mine a.svg"
    )
    text += advise(
        f"{name} --names Me,Ann --save new", *["2"] * (name == "germany"), "hint", "best"
    )
    assert [line for line in text.splitlines() if len(line) > 80] == []
    assert text.count("Best: ") == 2
    assert not re.findall(r"Sorry(?!: best_play does not model).*", text)
    assert not re.findall(r"[Ss]eat ?\d|Me [a-z]+s\b|draw blind|face-up \d|keep \d", text)


def test_the_map_and_a_picture_of_my_routes(advise, tmp_path):
    lines = "skip", "picture mine a.svg", "me den oma", "ann den kan black", "map denv"
    text = advise("usa --names Me,Ann", *lines, "picture mine a.dot")
    in_order(text, "Wrote a.svg", "(4 black: Ann / 4 orange: closed)", "(4 pink: mine)")
    assert (tmp_path / "a.dot").read_text().count(" -- ") == 1


def test_an_ambiguous_name_asks_at_a_terminal(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.StringIO("skip\nann d o\n2\nann d o\n\n"))
    for stream in (sys.stdin, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    assert main(["advise", "usa", "--names", "Me,Ann", "--save", str(tmp_path / "game")]) == 0
    out, err = capsys.readouterr()
    assert err.count("Which one?") == 2
    in_order(out, f"Ann claims {re.search('2. (.*)', err)[1]}", "Sorry: 'd o' could be")


@pytest.mark.parametrize(
    ("deals", "words"), [([], "no new station"), (["--deals", "0"], "saves 17")]
)
def test_a_draw_names_the_station_that_saves_many_cars(capsys, deals, words):
    line = "draw europe Paris-Wien --held Cadiz-Stockholm --taken Essen-København --players 3"
    assert main([*line.split(), *deals]) == 0
    assert words in " ".join(capsys.readouterr().out.split())
