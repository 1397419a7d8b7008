"""Board files as people save them."""

import contextlib
import csv
import io
import json
import random
import warnings
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastttr as ttr
from tests.files.for_reading import HEADER, PLAIN, ROUTES, damaged, each, rows, warns
from tests.helpers import ROOT

pytestmark = pytest.mark.filterwarnings("error::fastttr.FastTTRWarning")


@pytest.fixture
def load(tmp_path):
    def load(routes=PLAIN, tickets=None):
        for name, content in (("routes", routes), ("tickets", tickets)):
            if content is not None:
                data = content if isinstance(content, bytes) else content.encode()
                (tmp_path / name).write_bytes(data)
        return ttr.load_board(tmp_path / "routes", tickets and tmp_path / "tickets")

    return load


RECORDS = [dict(zip(("from", "to", "length", "color"), route, strict=True)) for route in ROUTES]
FORMS = {
    "course": "El Paso:Santa Fé:2:None\nSanta Fé:Denver:3:Red\nDenver:St. Louis:4:Black\n"
    "Denver:St. Louis:4:Purple",
    "letters": "El Paso|Santa Fé|2|X\nSanta Fé|Denver|3|R\nDenver|St. Louis|4|K\n"
    "Denver|St. Louis|4|p",
    "second colour": "El Paso, Santa Fé, 2, grey\nSanta Fé, Denver, 3, red\n"
    "Denver, St. Louis, 4, black, pink",
    "two colours in a cell": HEADER + "El Paso,Santa Fé,2\nSanta Fé,Denver,3,red\n"
    "Denver,St. Louis,4,black/pink",
    "None for no twin": "a,b,length,color1,color2\nEl Paso,Santa Fé,2,gray,None\n"
    "Santa Fé,Denver,3,red,None\nDenver,St. Louis,4,black,pink",
    "spellings": "El Paso,Santa Fé,2\nSANTA_FE,Denver,3,red\ndenver,St. Louis,4,black\n"
    "Denver,Saint.Louis,4,pink",
    "reordered": "Line Color\tNode 2\tCarriages\tNode 1\tNotes\n"
    + each("{3}\t{1}\t{2}\t{0}\thm, 7"),
    "length first": each("{2}; {0}; {1}; {3}"),
    "decimal comma": each("{0};{1};{2},0;{3}"),
    "floats and quotes": each('"{0}" , "{1}" , {2}.0, "{3}"'),
    "row numbers": each("{i},{0},{1},{2},{3}"),
    "pandas index": "," + HEADER + each("{i},{0},{1},{2},{3}"),
    "title": "My map, version 2,,\n,,,\n\n" + HEADER + PLAIN,
    "count": "4\n" + PLAIN,
    "two counts": "4 4\n" + PLAIN,
    "city list": "Denver\nEl Paso\n\n" + PLAIN,
    "comments": "# Denver,Boston,3\n// hm\n" + each("{0},{1},{2},{3} # checked, twice"),
    "header as a comment": "# km,from,to,length,color\n" + each("77,{0},{1},{2},{3}"),
    "distance beside length": "from,to,distance,length,color\n" + each("{0},{1},90,{2},{3}"),
    "markdown": "| From | To | Length | Colour |\n|---|---|--:|---|\n"
    + each("| {0} | {1} | {2} | {3} |"),
    "number between": each("{0} {2} {3} {1}"),
    "quoted, spaces": each('"{0}" "{1}" {2} {3}'),
    "aligned": each("{0:12}{1:12}{2:<4}{3}"),
    "json": json.dumps(RECORDS, indent=2),
    "json arrays": json.dumps(ROUTES),
    "json object": json.dumps({"tickets": [], "routes": RECORDS}),
    "json lines": "\n".join(map(json.dumps, RECORDS)),
    "json lists": json.dumps(
        [{"cities": [a, b], "length": n, "colors": [c], "at": [[1, 2]]} for a, b, n, c in ROUTES]
    ),
    **{
        encoding: (HEADER + PLAIN).encode(encoding)
        for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
    },
    **{repr(end): PLAIN.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n")},
}


WARNINGS = {
    "reordered": "'Notes' of the routes was not read",
    "header as a comment": "km' of the routes was not read",
    "distance beside length": "'distance' of the routes was not read",
    "json lists": "'at 1' of the routes was not read",
    "cp1252": "ambiguous.*'Fé'",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_routes(load, form):
    with warns(WARNINGS.get(form)):
        assert rows(load(FORMS[form])) == ROUTES


@pytest.mark.parametrize(
    "text",
    [
        "A:B:1\nB:G:2",
        "A B 1\nB G 2",
        "A 1 B\nB 2 G",
        "From/To,A,B,G\nA,0,1,0\nB,1,0,2\nG,0,2,0",
        ",A,B,G\nA,,1\nB,,,2\nG",
        "A B G\nA 0 1 0\nB 1 0 2\nG 0 2 0",
        "A,B,G\n0,1,0\n1,0,2\n0,2,0",
        "A,0,1,0\nB,1,0,2\nG,0,2,0",
    ],
)
def test_cities_named_like_colours(load, text):
    board = load(text, "A:B\nA:G")
    assert rows(board) == [("A", "B", 1, "gray"), ("B", "G", 2, "gray")]
    assert [ticket.points for ticket in board.tickets] == [1, 3]


@pytest.mark.parametrize(
    "text", ["1,0,4\n1,2,5", "3 2\n1 0 4\n1 2 5", "u,v,weight\n1.0,0,4\n1,2,5"]
)
def test_integer_cities_keep_their_labels(load, text):
    board = load(text, "0,2")
    assert board.cities == (0, 1, 2)
    assert rows(board) == [(1, 0, 4, "gray"), (1, 2, 5, "gray")]
    assert board.tickets[0].points == 9


def test_names_that_start_with_a_colour(load):
    board = load("El Paso 4 red Dallas\nDallas 3 Green Bay\nDallas 2 White Plains")
    assert [(r.city_b, r.color) for r in board.routes] == [
        ("Dallas", "red"),
        ("Green Bay", "gray"),
        ("White Plains", "gray"),
    ]


@pytest.mark.parametrize("text", ["0 4 0\n4 0 5\n0 5 0", ",0,1,2\n0,0,4,0\n1,4,0,5\n2,0,5,0"])
def test_a_matrix_of_numbers_alone(load, text):
    assert rows(load(text)) == [(0, 1, 4, "gray"), (1, 2, 5, "gray")]


def test_a_name_may_start_like_a_comment(load):
    assert len(load("Docks,#1 Depot,2\n#1 Depot,Mill,3").routes) == 2


def test_ferries_tunnels_and_doubles_by_name(load):
    with warns("'Colored' of the routes was not read"):
        board = load("Source,Target,Cars,Colored,Tunnel,Engine,Double\nAa,Bb,3,true,TRUE,2,yes")
    assert board.routes == (ttr.Route("Aa", "Bb", 3, "gray", 2, True),) * 2


@pytest.mark.parametrize(
    "text",
    [
        "El Paso,Denver,7\nSt. Louis,Santa Fé,11",
        "7; el paso; DENVER\n11; Saint Louis; Santa Fe",
        "EL PASO 7 DENVER\nST LOUIS 11 SANTA FE",
        "Tickets\nValue,Destination 1,Destination 2\n7,El Paso,Denver\n11,St. Louis,Santa Fé",
    ],
)
def test_tickets(load, text):
    expected = ttr.Ticket("El Paso", "Denver", 7), ttr.Ticket("St. Louis", "Santa Fé", 11)
    assert load(tickets=text).tickets == expected


def test_points_are_searched_for_only_when_read(load):
    board = load(tickets="El Paso:St. Louis")
    assert ttr.ticket_costs(board).tolist() == [9]
    assert not board._compiled._ticket_distances
    assert board.tickets[0].points == 9


@pytest.mark.parametrize(
    ("routes", "tickets", "message", "count"),
    [
        (each("{0},{1},{2},{3}\n{1},{0},{2},{3}"), None, "both directions", 4),
        (PLAIN + "Denvr,El Paso,1", None, "line 5: 'Denvr' .* did you mean 'Denver'", 5),
        ("Routes,USA,2024\n" + PLAIN, None, "line 1: .* if it is a title", 5),
        ("from,to,length,count\nAa,Bb,3,1\nBb,Cc,3,2", None, "'count' .* not read", 2),
        ("Von,Nach,Länge,Farbe\n" + PLAIN, None, "line 1: .* unknown header", 4),
        (each("{0},{1},{2},fine"), None, "column 4 .* not read", 4),
        (",Aa,Bb\nAa,0,1\nBb,1,2", None, "line 3: ignored 2 on the diagonal", 1),
        (PLAIN, "El Paso,Denver\nDenver,St Louis,3", "line 1: .* shortest path", 4),
        (PLAIN + "Oslo,Bergen,3", "Oslo:Denver", "line 1: .* worth 0", 5),
    ],
)
def test_a_guess_is_a_warning(load, routes, tickets, message, count):
    with pytest.warns(ttr.FastTTRWarning, match=message):
        assert len(load(routes, tickets).routes) == count


def workbook():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    return data.getvalue()


@pytest.mark.parametrize(
    ("routes", "tickets", "message"),
    [
        (PLAIN + "Denver,Omaha,0", None, "routes, line 5: the length is zero"),
        (PLAIN + "Denver,Omaha,-2", None, "line 5: the length -2 is negative"),
        (PLAIN + "Denver,Omaha,4.2", None, "line 5: the length 4.2 is fractional"),
        (PLAIN + "Denver,Omaha,1.000", None, "line 5: 1.000 could mean thousands"),
        (PLAIN + "Denver,DENVER,2", None, "line 5: .* to itself"),
        (PLAIN + "Denver,Omaha,2,teal", None, "line 5: unknown colour 'teal'"),
        (PLAIN + '"Denver,Omaha,2\nOmaha,Duluth,2', None, "line 5: a quotation mark"),
        (PLAIN + "Denver,Omaha,999999", None, "routes are too long"),
        ("Denver,Omaha,four\n" + PLAIN, None, "line 1: .* names a city"),
        ("Denver;Omaha;4\n" + PLAIN, None, "line 1: .* names a city"),
        ("Denver Omaha 4\n" + PLAIN, None, "line 1: .* names a city"),
        ("Aa,Bb,3,4\nBb,Cc,2,2", None, "could be column 3 or column 4"),
        ("Aa Bb 1\nBb Cc 1\nLos Angeles Cc 3", None, "line 3: .* names with spaces"),
        (each("{0},{1},{2}\n{1},{0},{2}") + "Omaha,Denver,2", None, "line 9: .* both directions"),
        (",Aa,Bb\nAa,0,1\nBb,2,0", None, "line 2: the matrix has 1 from Aa to Bb, but 2"),
        (",Aa,Bb,Oslo\nAa,0,1,1\nBb,1,0,1\nOlso,1,1,0", None, "line 4: .* did you mean 'Oslo'"),
        ('[{"from": "A", "to": "B",\n"length": 1}\n{', None, "line 3: the JSON is damaged"),
        ('[\n{"from": "A", "to": "B", "length": 1},\n{"from": "A", "to": "C"}]', None, "record 2"),
        ("from,to,points\nAa,Bb,3", None, "holds tickets, not routes"),
        (PLAIN, HEADER + PLAIN, "holds routes, not tickets"),
        (PLAIN, "El Paso,Denver,3\nDenver,Sante Fe,3", "tickets, line 2: .* mean 'Santa Fé'"),
        (PLAIN, "Denvr:Sante Fe\nDenver:El Paso", "line 1: .* did you mean 'Denver'"),
        (PLAIN, "1,Denver,El Paso\n2,Denver,St Louis\n3,El Paso,St Louis", "points or row numbers"),
        ("from,to,length,color,colour\nAa,Bb,1,,red", None, "line 2: .* second colour"),
        ("from,to,length,type\nAa,Bb,2,ferry", None, "line 2: a ferry has no number"),
        (HEADER, None, "no routes below the header"),
        (" \n", None, "is empty"),
        (bytes(range(256)), None, "binary file"),
        (workbook(), None, "spreadsheet workbook"),
    ],
)
def test_a_fault_is_named(load, routes, tickets, message):
    with pytest.raises(ttr.FastTTRError, match=message):
        load(routes, tickets)


@pytest.mark.parametrize("separator", ",;\t|:")
@pytest.mark.parametrize("header", [True, False])
def test_our_own_files_saved_again(load, europe, separator, header):
    def resaved(name):
        with open(ROOT / "boards/europe" / name, encoding="utf-8") as file:
            table = list(csv.reader(file))[not header :]
        lines = (separator.join([*row[:2], *map(str.upper, row[2:])]) for row in table)
        return "\r\n".join(["Europe", *lines]).encode("utf-16")

    with contextlib.nullcontext() if header else pytest.warns(match="with no header"):
        board = load(resaved("routes.csv"), resaved("tickets.csv"))
    assert (board.routes, board.tickets) == (europe.routes, europe.tickets)


def test_coordinates_and_rules_for_bare_files(europe):
    folder = ROOT / "boards/europe"
    files = {"cities": folder / "cities.csv", "rules": "europe"}
    board = ttr.load_board(folder / "routes.csv", folder / "tickets.csv", **files)
    assert board.replace(name="Europe") == europe


@pytest.mark.slow
def test_a_large_board_loads_and_a_larger_one_is_refused(load):
    routes = "".join(f"c{i % 10_000},c{(i + 1 + i // 10_000) % 10_000},3\n" for i in range(100_000))
    board = load(routes, "".join(f"c{i}:c{(i + 77) % 10_000}\n" for i in range(10_000)))
    assert (len(board.cities), len(board.routes), len(board.tickets)) == (10_000, 100_000, 10_000)
    assert board.tickets[0].points == 24
    with pytest.raises(ttr.FastTTRError, match="at most 200,000"):
        load("a,b,1\n" * 210_000)


@settings(max_examples=25)
@given(seed=st.integers(0, 2**32))
def test_a_damaged_file_gives_a_board_or_our_error(tmp_path_factory, seed):
    rng = random.Random(seed)
    path = tmp_path_factory.getbasetemp() / "damaged"
    clean = path.with_name("clean")
    clean.write_text(PLAIN, encoding="utf-8")
    extra = [",A,B,G\nA,0,1,0\nB,1,0,2\nG,0,2,0", "0 4 0\n4 0 5\n0 5 0", "name,x,y\nDenver,1,2"]
    for form in [*FORMS.values(), *extra * 3]:
        path.write_bytes(damaged(form, rng))
        role = rng.choice(["source", "source", "tickets", "cities"])
        try:
            with warnings.catch_warnings(action="ignore", category=ttr.FastTTRWarning):
                board = ttr.load_board(**{"source": clean, role: path})
        except ttr.FastTTRError as error:
            assert "\n" not in str(error)
        else:
            assert all(route.length > 0 for route in board.routes)
