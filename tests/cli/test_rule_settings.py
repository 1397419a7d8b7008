"""What `--rules` takes, and the colours' letters."""

import pytest

import fastttr as ttr
from fastttr._cli import grammar, options
from fastttr._cli.main import _parsers, main

USA, EUROPE = (ttr.load_board(name).rules for name in ("usa", "europe"))


def rules_of(*texts):
    words = [word for text in texts for word in ("--rules", text)]
    return options.read_board(_parsers()[1]["advise"].parse_intermixed_args(["usa", *words])).rules


@pytest.mark.parametrize(
    ("texts", "changes"),
    [
        (["trains=24"], {"trains": 24}),
        (["trains = 24, Frozen-Row=No"], {"trains": 24, "frozen_row": False}),
        (["trains=24", "first_returns=out"], {"trains": 24, "first_returns": "out"}),
        (["mandala_points=5,10,stations=1"], {"mandala_points": (5, 10), "stations": 1}),
        (["tie_breaks=longest_path"], {"tie_breaks": ("longest_path",)}),
        (["tie_breaks="], {"tie_breaks": ()}),
        (["card_colors=r,o,y,g,b,p,w,k"], {}),
        (["route_points=1:1,2:2,3:3,4:4,5:5,6:6"], {"route_points": {n: n for n in range(1, 7)}}),
    ],
)
def test_settings_change_the_boards_own_rules(texts, changes):
    assert rules_of(*texts) == USA.replace(**changes)


def test_a_board_gives_its_rules_with_or_without_changes(tmp_path):
    assert rules_of("europe") == EUROPE
    changed = EUROPE.replace(trains=24)
    assert rules_of("europe,trains=24") == rules_of("trains=24", "europe") == changed
    (tmp_path / "trains=9").write_text("format = 2\n[rules]\ntrains = 30\n")
    assert rules_of(str(tmp_path / "trains=9")).trains == 30


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("train=24", "did you mean 'trains'"),
        ("trains=lots", "the rule trains"),
        ("trains=0", "the rule trains"),
        ("trains=", "the rule trains"),
        ("trains=1,trains=2", "set twice"),
        ("frozen_row=maybe", "yes or no"),
        ("route_points=1,2", "takes pairs"),
        ("tie_breaks=luck", "not 'luck'"),
    ],
)
def test_a_bad_setting_is_named(capsys, text, message):
    assert main(["check", "usa", "--rules", text]) == 2
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1


def test_a_saved_game_keeps_its_rules(capsys, tmp_path):
    ttr.Advisor(ttr.load_board("usa"), 2).save(tmp_path / "game")
    assert main(["advise", "--resume", str(tmp_path / "game"), "--rules", "trains=24"]) == 2
    assert "has its own rules" in capsys.readouterr().err


def test_a_letter_is_the_colour_that_it_is_in_files():
    names = "red orange yellow green pink white black locomotive"
    assert list(grammar.cards("r o y g p w k l")) == names.split()
    assert grammar.counted_colors("k w", ("white", "black"), "passenger") == {
        "black": 1,
        "white": 1,
    }
    assert grammar.route(ttr.load_board("usa"), "por san f p").color == "pink"
    with pytest.raises(ttr.FastTTRError, match="blue or black"):
        grammar.cards("b")
