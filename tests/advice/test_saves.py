"""The advisor's saves in every released format, and the prompts' spare saves."""

import io
import json
import shutil

import pytest

import fastttr as ttr
from fastttr._cli.main import main
from tests.helpers import ROOT

STORED = ROOT / "tests" / "data" / "stored"
PROMPTS = {
    "advise": ("advise usa --players 2 --deals 0", "best"),
    "play": ("play usa --bots random --seed 1", "1 2"),
}


def holds(written, stored):
    """Whether all that was stored is there. A newer format may add keys."""
    if isinstance(stored, dict):
        return all(holds(written[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(written) == len(stored) and all(map(holds, written, stored))
    return written == stored


@pytest.mark.parametrize("version", [1, 2, 3])
def test_every_format_opens_whole_and_is_written_as_the_newest(version, tmp_path):
    path = STORED / f"advisor-{version}.json"
    stored = json.loads(path.read_bytes())
    assert stored["format"] == stored["position"].pop("format") == version
    ttr.Advisor.load(path).save(tmp_path / "game")
    written = json.loads((tmp_path / "game").read_bytes())
    assert written["format"] == written["position"]["format"] == 4
    assert holds(written["position"], stored["position"])
    assert ttr.Board.from_dict(written["board"]) == ttr.Board.from_dict(stored["board"])


def test_a_save_with_both_halves_of_a_double_opens_on_a_board_that_closes_them(tmp_path):
    stored = json.loads((STORED / "advisor-1.json").read_bytes())
    stored["board"]["rules"]["double_routes_from"] = 6
    stored["position"]["routes"].append({"id": 1, "player": 0})
    (tmp_path / "game").write_text(json.dumps(stored))
    advisor = ttr.Advisor.load(tmp_path / "game")
    assert (len(advisor.claimed_routes()), advisor.board.rules.double_routes_from) == (2, 6)


def test_a_spare_save_in_the_cache_folder_opens_by_its_path(tmp_path, monkeypatch, capsys):
    """This one lacks the number of players, and has a draw open."""
    spare = tmp_path / "cache" / "games" / "20260101-120000-77-0a1b.json"
    spare.parent.mkdir(parents=True)
    shutil.copy(STORED / "advisor-1.json", spare)
    monkeypatch.setattr("sys.stdin", io.StringIO("2\n1\n0\n"))
    assert main(["advise", "--resume", str(spare), "--deals", "0"]) == 0
    assert "Sorry" not in capsys.readouterr().out
    assert [ticket.cars for ticket in ttr.Advisor.load(spare).status()] == [6, 9]


def test_the_spare_save_is_in_the_data_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.delenv("FASTTTR_DATA_DIR")
    monkeypatch.setattr("platformdirs.user_data_dir", lambda name, _: tmp_path / name)
    monkeypatch.setattr("sys.stdin", io.StringIO("best\n"))
    assert main(PROMPTS["advise"][0].split()) == 0
    (spare,) = tmp_path.glob("fastttr/games/*")
    assert str(spare) in capsys.readouterr().err and ttr.Advisor.load(spare).status()


@pytest.mark.parametrize("prompt", PROMPTS)
@pytest.mark.parametrize(("last_line", "status"), [("quit", 2), ("save game", 0)])
def test_a_failure_to_save_is_told_at_once(
    prompt, last_line, status, tmp_path, monkeypatch, capsys
):
    command, move = PROMPTS[prompt]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "games").write_text("a file, where the folder should be")
    monkeypatch.setenv("FASTTTR_DATA_DIR", str(tmp_path))

    def lines():
        yield move
        assert "this game is not saved" in capsys.readouterr().err
        yield from (last_line, "quit")

    typed = lines()
    monkeypatch.setattr("builtins.input", lambda _: next(typed))
    assert main(command.split()) == status
    assert ("error: this game could not be saved" in capsys.readouterr().err) == bool(status)
    assert (tmp_path / "game").exists() == (not status)
