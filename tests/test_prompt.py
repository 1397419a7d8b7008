"""`fastttr advise`, with piped input and at a terminal."""

import io
import os
import select
import subprocess
import time

import pytest

import fastttr as ttr
from fastttr._cli.main import main
from tests.helpers import FASTTTR


@pytest.fixture
def advise(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def call(arguments, *lines, status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        assert main(["advise", *arguments.split()]) == status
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
    in_order(
        text,
        *("30  passengers", "Passengers taken: 1 red + 1 blue", "type: passengers WHO"),
        *("Bob: 1 white", "Bob: none", "at most 2 passengers"),
    )
    assert ttr.Advisor.load("game.json").passengers("Ann") == {"green": 2}


def test_the_prompt_keeps_to_a_maps_rules(advise):
    text = advise("europe 1912-mega --seed 1 --save a.json", "1 2", "skip", "passengers red", 0)
    in_order(text, "at most 1 long ticket may be kept", "this board has no passengers")
    assert "30  passengers" not in text


def test_the_reference_game(advise, tmp_path):
    sl, lr, nv, oc = "Saint Louis", "Little Rock", "Nashville", "Oklahoma City"
    (tmp_path / "board").write_text(f"{sl}:{lr}:2\n{sl}:{nv}:2\n{lr}:{oc}:2\n{lr}:{nv}:3")
    (tmp_path / "tickets").write_text(f"{sl}:{oc}\n{nv}:{oc}\n{lr}:{nv}")
    dealt = [t.points for t in ttr.Advisor(ttr.load_board("board", "tickets")).draw().tickets]
    keep_c = dealt.index(3) + 1
    keep_a = [points for points in dealt if points != 3].index(4) + 1
    text = advise(
        "board tickets --seed 0 --save game.json",
        *(0, keep_c, keep_a, 0, 7),
        *(4, f"  {lr} ", sl, 7, 5, sl, nv, 7, 4, lr, nv, 7, 5, lr, oc, 7),
        *(4, "Nowhere", 4, nv, oc, 4, lr, nv, 4, lr, oc),
        *(6, 0, 1, 8, 0),
    )
    in_order(
        text,
        *("2 more must be kept", "(3): open", "(3 cars", "(4): open", "(4 cars"),
        *("2 points, 2 cards", "(2 cars", "(2 cars", "An opponent claims", "(3 cars", "(2 cars"),
        *("4 points, 3 cards", "(3): done", "(2 cars", "(3): done", "(4): impossible"),
        *("unknown city", "no route", "you already own", "an opponent already owns"),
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
    )
    in_order(text, "Which one", "could be", "did you mean 'Paris'", "try help", "Undid", "Wrote")
    assert text.count("Sorry") == 3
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


def test_the_end_of_input_loses_nothing(advise):
    text = advise("usa", "skip", "me salt l den red", "6")
    path = text.rpartition(" in ")[2].strip()
    advisor = ttr.Advisor.load(path)
    os.unlink(path)
    assert len(advisor.my_routes()) == 1 and advisor.pending


@pytest.mark.parametrize("content", ["notes", '{"format": 99}'])
def test_other_files_are_left_untouched(advise, tmp_path, content):
    (tmp_path / "other").write_text(content)
    advise("--resume other", status=2)
    advise("usa --save other", status=2)
    assert "already exists" in advise("usa --save game", "skip", "save other")
    assert (tmp_path / "other").read_text() == content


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
        for expected, keys in [("Keep: ", "skip\n"), ("\n> ", "me salt\t"), ("Lake_City", "hel\n")]:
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
    lines = "best", "cards 6 red", "best", "27 1", "best soon", 0
    in_order(
        advise("board", *lines),
        *("do not know your cards", "Score 9, proven best", "Score 7, proven best", "4 red"),
        "best takes the number of turns",
    )


def test_hints_and_likely_tickets(advise):
    text = advise(
        "usa --players 2",
        *("skip", "someone sea por", "likely", "likely nobody", "hint", "cards 3 red"),
        *("hint 9999 red", "hint 2 red 2 blue loco", 0),
    )
    in_order(text, "Guesses", "is not a player", "Sorry", "all 5 face-up", "Win chance", "Assumed")
