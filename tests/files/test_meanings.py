"""Files whose meaning the caller gives, and the refusals that ask for it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastttr as ttr
from fastttr._cli.main import main
from tests.files.for_reading import HEADER, PLAIN, ROUTES, each, rows, warns

pytestmark = pytest.mark.filterwarnings("error::fastttr.FastTTRWarning")

USUAL = ["city_a", "city_b", "length", "color"]
CODES = {"gray": 0, "red": 1, "black": 2, "pink": 3}
CODED = each("{0},{1},{2},{3}", [(*route[:3], CODES[route[3]]) for route in ROUTES])
COLORS = {code: color for color, code in CODES.items()}
GERMAN = {"gray": "grau", "red": "rot", "black": "schwarz", "pink": "rosa"}
IN_GERMAN = [(*route[:3], GERMAN[route[3]]) for route in ROUTES]
FROM_GERMAN = {word: color for color, word in GERMAN.items()}


@pytest.fixture
def load(tmp_path):
    def load(routes=PLAIN, tickets=None, cities=None, **meanings):
        texts = {"source": routes, "tickets": tickets, "cities": cities}
        files = {name: tmp_path / name for name, text in texts.items() if text}
        for name, path in files.items():
            path.write_text(texts[name], "utf-8")
        return ttr.load_board(**files, **meanings)

    return load


@pytest.mark.parametrize(
    ("text", "meanings"),
    [
        (CODED, {"columns": USUAL, "colors": COLORS}),
        (CODED.replace("\n", ".0\n"), {"columns": USUAL, "colors": COLORS}),
        ("Meine Karte\nVon,Nach,Wagen,Farbe\n" + PLAIN, {"columns": USUAL}),
        (each('"{0}" "{1}" {2} {3} false'), {"columns": [*USUAL, None]}),
        (each("{0} {2} {3} {1}"), {"columns": ["city_a", "length", "city_b", "color"]}),
        (each("9{i};{3};{1};{2};{0}"), {"columns": [None, "colour", "city_b", "length", "city_a"]}),
        (
            "Von;Nach;km;Wagen;Farbe\n" + each("{0};{1};70;{2};{3}", IN_GERMAN),
            {"columns": {"length": "wagen"}, "colors": FROM_GERMAN},
        ),
        (
            "Nach,length,Wagen,Von,color\n" + each("{1},70,{2},{0},{3}"),
            {"columns": {"length": "Wagen", "city_a": "Von", "city_b": "Nach"}},
        ),
        (
            "from,to,length,color,tunnel\n" + each("{0},{1},{2},{3},?"),
            {"columns": {"tunnel": None}},
        ),
        (each("{0},{1},{2},{3}", IN_GERMAN).replace("rot", "ROT"), {"colors": FROM_GERMAN}),
        (
            "El Paso,Santa Fé,2,grau\nSanta Fé,Denver,3,rot\nDenver,St. Louis,4,schwarz/rosa",
            {"colors": FROM_GERMAN},
        ),
        (
            json.dumps([{"von": a, "nach": b, "km": 9, "n": n, "f": c} for a, b, n, c in ROUTES]),
            {"columns": {"length": "n"}},
        ),
    ],
)
def test_the_caller_settles_a_file(load, text, meanings):
    has_distances = "70" in text or "km" in text
    with warns(has_distances and "'(km|length)' of the routes was not read"):
        assert rows(load(text, **meanings)) == ROUTES


@given(order=st.permutations([*USUAL, None, None]), separator=st.sampled_from(",;\t|:"))
def test_a_list_reads_columns_in_any_order(tmp_path_factory, order, separator):
    path = tmp_path_factory.getbasetemp() / "shuffled"
    records = [dict(zip(USUAL, route, strict=True)) for route in ROUTES]
    lines = (separator.join(str(record.get(name, 7)) for name in order) for record in records)
    path.write_text("\n".join(lines), "utf-8")
    assert rows(ttr.load_board(path, columns=order)) == ROUTES


def test_a_letter_beside_its_own_word_must_be_explained(load):
    text = "Aa,Bb,1,B\nBb,Cc,2,Blue\nCc,Dd,3,b"
    with pytest.raises(ttr.FastTTRError, match=r"B could be black.*colors= \(--colors\)"):
        load(text)
    with pytest.raises(ttr.FastTTRError, match="G could be gray"):
        load("Aa,Bb,1,G\nBb,Cc,2,green")
    for colors, last in (({"B": "black"}, "black"), ({"B": "black", "b": "blue"}, "blue")):
        assert [r.color for r in load(text, colors=colors).routes] == ["black", "blue", last]
    assert load(text + "\nDd,Ee,1,K").routes[0].color == "blue"


def test_tickets_and_cities_have_their_own_arguments(load):
    tickets, cities = "go Denver El_Paso 7 70\ngo Denver St_Louis 4 40", "Denver 3 4\nEl Paso 1 2"
    with pytest.raises(ttr.FastTTRError, match=r"ticket_columns= \(--ticket-columns\)"):
        load(tickets=tickets)
    board = load(tickets=tickets, ticket_columns=[None, "city_a", "city_b", "points", None])
    assert [(t.city_b, t.points) for t in board.tickets] == [("El Paso", 7), ("St. Louis", 4)]
    plain = load("Denver,El Paso,4", cities=cities)
    assert (plain.coordinates, plain.geographic) == (((3, 4), (1, 2)), False)
    turned = load("Denver,El Paso,4", cities=cities, city_columns=["name", "lat", "lon"])
    assert (turned.coordinates, turned.geographic) == (((4, 3), (2, 1)), True)
    named = "Ost;Stadt;Nord\n3;Denver;4\n1;El Paso;2"
    headers = {"name": "Stadt", "x": "Ost", "y": "Nord"}
    assert load("Denver,El Paso,4", cities=named, city_columns=headers) == plain


def test_a_refusal_shows_the_line_what_was_understood_and_the_argument(load):
    with pytest.raises(ttr.FastTTRError) as refusal:
        load(CODED)
    assert str(refusal.value).partition(", ")[2] == (
        "line 1: the length could be column 3 or column 4. It says 'El Paso,Santa Fé,2,0', read as "
        "comma-separated with city_a = column 1, city_b = column 2. To say what each column holds, "
        "use columns= (--columns)"
    )


@pytest.mark.parametrize(
    ("text", "meanings", "message"),
    [
        (CODED, {"columns": USUAL}, r"line 1: unknown colour '0'.* use colors="),
        (CODED, {"columns": ["city_a", "city_b", "color", "length"]}, "unknown colour '2'"),
        ("Aa,Bb,0,3", {"columns": [*USUAL[:3], None]}, "zero.*length = column 3.* columns="),
        (PLAIN, {"columns": ["length", "city_a", "city_b"]}, "no row has a number for length"),
        ("Denver,Omaha,four,red\n" + PLAIN, {"columns": USUAL}, "line 1: .* names a city"),
        ("Aa Bb 1 red\nBb Cc 2 red Dd", {"columns": USUAL}, "line 2: the row has 5 cells"),
        (HEADER + PLAIN, {"columns": {"length": "lenght"}}, "did you mean 'length'"),
        ("n,n,a,b\n1,2,Aa,Bb", {"columns": {"length": "n"}}, "two columns are named 'n'"),
        ("Aa,Bb,1", {"colors": {"B": "black"}}, "no column holds colours"),
        (PLAIN, {"columns": USUAL[:2]}, "must say which column is 'length'"),
        (PLAIN, {"columns": [*USUAL, "length"]}, "lists 'length' twice"),
        (PLAIN, {"columns": ["city_a", "city_b", "lenght"]}, "did you mean 'length'"),
        (PLAIN, {"columns": "city_a,city_b,length"}, "must be a list"),
        (PLAIN, {"columns": {"length": 3}}, "needs a header for 'length'"),
        (PLAIN, {"columns": {"length": "a", "color": "A"}}, "one column two meanings"),
        (PLAIN, {"colors": {"T": "teal"}}, "colors, for 'T': unknown colour 'teal'"),
        (PLAIN, {"colors": ["black"]}, "colors must be like"),
        (PLAIN, {"tables": {"roads": "x"}}, "tables has the key 'roads'"),
        (PLAIN, {"tables": {"routes": "x"}}, "no table 'x'"),
    ],
)
def test_a_meaning_that_does_not_fit_is_refused(load, text, meanings, message):
    with pytest.raises(ttr.FastTTRError, match=message):
        load(text, **meanings)


def test_a_short_list_does_not_drop_a_column_in_silence(load):
    with pytest.warns(ttr.FastTTRWarning, match="column 4 .* was not read"):
        load(columns=USUAL[:3])


def test_the_flags_match(tmp_path, capsys):
    routes, tickets = tmp_path / "routes", tmp_path / "tickets"
    routes.write_text(CODED.replace("\n", ",1\n"), "utf-8")
    tickets.write_text("Ziel,Start,km,Wert\nDenver,El Paso,900,6", "utf-8")
    command = ["tickets", str(routes), "--tickets", str(tickets), "--json"]
    command += ["--columns", "city_a,city_b,length,color,-", "--ticket-columns", "points=Wert"]
    with pytest.warns(ttr.FastTTRWarning, match="'km' of the tickets was not read"):
        ttr.load_board(
            routes,
            tickets,
            columns=["city_a", "city_b", "length", None, None],
            ticket_columns={"points": "Wert"},
        )
    tickets.write_text("Ziel,Start,Wert\nDenver,El Paso,6", "utf-8")
    assert main([*command, "--colors", "0=gray,1=red,2=black,3=pink"]) == 0
    [ticket] = json.loads(capsys.readouterr().out)["tickets"]
    assert (ticket["city_a"], ticket["points"]) == ("Denver", 6)
    for bad in ("0=gray,red", "0=gray,0=red", "0=gray"):
        assert main([*command, "--colors", bad]) == 2
        assert capsys.readouterr().err.count("\n") == 1


def test_study_compares_with_bare_files(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    london = ttr.load_board("london")
    ttr.save_board(london, "new")
    lines = (f"{r.city_a};{r.city_b};{r.length};{r.color}\n" for r in london.routes[1:])
    (tmp_path / "old.txt").write_text("".join(lines), "utf-8")
    deck = (f"{t.city_a};{t.city_b};{t.points}\n" for t in london.tickets[1:])
    (tmp_path / "deck.txt").write_text("".join(deck), "utf-8")
    compared = []

    def compare(before, after, *rest, **options):
        compared.append(before)
        return real(before, after, *rest, **options)

    real = ttr.compare_boards
    monkeypatch.setattr(ttr, "compare_boards", compare)
    routes, tickets = ["--against", "old.txt"], ["--against-tickets", "deck.txt"]
    for against in (routes, tickets, routes + tickets):
        assert main(["study", "new", "--games", "4", "--bots", "greedy", *against]) == 0
    sizes = [(len(board.routes), len(board.tickets)) for board in compared]
    whole, deck_size = len(london.routes), len(london.tickets)
    assert sizes == [(whole - 1, deck_size), (whole, deck_size - 1), (whole - 1, deck_size - 1)]
    assert all(board.rules == london.rules for board in compared)
    assert all(board.districts == london.districts for board in compared)
