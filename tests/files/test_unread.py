"""Whatever a file holds is read, named or refused."""

import copy
import json
import warnings

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import fastttr as ttr
from fastttr._cli.main import main
from tests.files.for_formats import RECORDS, WHOLE, WRITERS, foreign_graph, toml, workbook, written
from tests.files.for_reading import rows, warns
from tests.helpers import ROOT

pytestmark = pytest.mark.filterwarnings("error")

SAMPLES = ROOT / "tests/data/files"
WORDS = st.from_regex(r"q[a-z]{2,8}", fullmatch=True)
SCALARS = WORDS | st.integers(0, 99) | st.booleans()
NESTED = SCALARS | st.lists(SCALARS, min_size=1, max_size=5)


def table_of(records):
    header = list(dict.fromkeys(key for record in records for key in record))
    return [header, *([record.get(key, "") for key in header] for record in records)]


def csv_of(records, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in table_of(records))


def messages(*files, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            ttr.load_board(*files, **options)
        except ttr.FastTTRError as error:
            return str(error)
    return " ".join(str(warning.message) for warning in caught)


@pytest.mark.parametrize("form", ["json", "yaml", "toml", "xlsx", "ods", "csv", "tsv", "stored"])
@settings(max_examples=20)
@given(field=WORDS, data=st.data())
def test_a_field_added_to_any_record_is_named(tmp_path, form, field, data):
    board = WHOLE.to_dict() if form == "stored" else copy.deepcopy(RECORDS)
    records = [record for kind in RECORDS for record in board[kind] if isinstance(record, dict)]
    places = [*records, board] if form in ("json", "yaml", "stored") else records
    is_nested = form in ("json", "yaml", "toml", "stored")
    data.draw(st.sampled_from(places))[field] = data.draw(NESTED if is_nested else SCALARS)
    if form in ("csv", "tsv"):
        for kind in RECORDS:
            (tmp_path / kind).write_text(csv_of(board[kind], ",\t"[form == "tsv"]), "utf-8")
        said = messages(tmp_path / "routes", tmp_path / "tickets", cities=tmp_path / "cities")
    else:
        path = tmp_path / f"map.{form}"
        if is_nested:
            write = {"yaml": yaml.safe_dump, "toml": toml}.get(form, json.dumps)
            path.write_text(write(board), "utf-8")
        else:
            tables = {kind: table_of(board[kind]) for kind in RECORDS}
            path.write_bytes(workbook(tables, "odf" if form == "ods" else "openpyxl"))
        said = messages(path)
    assert field in said.replace(str(tmp_path), "")


@pytest.mark.parametrize("form", WRITERS)
@settings(max_examples=20)
@given(field=WORDS, value=SCALARS, is_ours=st.booleans(), data=st.data())
def test_an_attribute_added_to_any_graph_is_named(tmp_path, form, field, value, is_ours, data):
    graph = ttr.to_networkx(WHOLE) if is_ours else foreign_graph()
    places = [item[-1] for item in (*graph.nodes(data=True), *graph.edges(data=True))]
    places += [] if form == "gexf" else [graph.graph]
    data.draw(st.sampled_from(places))[field] = value
    path = tmp_path / f"map.{form}"
    path.write_bytes(written(graph, form))
    columns = None if is_ours else {"length": "Wagen"}
    assert field in messages(path, columns=columns).replace(str(tmp_path), "")


@pytest.mark.parametrize("name", ["switzerland", "london"])
def test_a_column_added_to_any_table_of_a_folder_is_named(tmp_path, name):
    for path in ttr.save_board(ttr.load_board(name), tmp_path).glob("*.csv"):
        text = path.read_text("utf-8")
        path.write_text(text.replace("\n", ",qux\n"), "utf-8")
        assert f"{path.name}: the column 'qux'" in messages(tmp_path)
        path.write_text(text, "utf-8")


def sample(name, **options):
    role = next((kind for kind in ("tickets", "cities") if kind in name), "source")
    return ttr.load_board(**{"source": SAMPLES / "routes.csv", role: SAMPLES / name}, **options)


def lengths(board):
    return [route.length for route in board.routes]


PLACES = ((0, 0), (2, 1), (5, 1), (6, 3))
READ = {
    "coord-cities.csv": (lambda b: b.coordinates, PLACES),
    "keyed-cities.json": (lambda b: b.coordinates, PLACES),
    "long-deck-tickets.csv": (lambda b: [t.long for t in b.tickets], [False, True]),
    "to-tickets.csv": (
        lambda b: [(t.city_b, t.points) for t in b.tickets],
        [("Corve", 5), ("Dunmore", 5)],
    ),
    "merge-list.yaml": (lambda b: b.routes[2], ttr.Route("Cork", "Deal", 4, "red", 0, True)),
    "float-rule.json": (lambda b: b.rules.trains, 12),
    "edge-ids.graphml": (lambda b: [r.color for r in b.routes], ["red", "blue", "red"]),
    "mutual.gexf": (lengths, [3, 2]),
    "weight-one.gexf": (lengths, [3, 1]),
    "capitals.txt": (lambda b: (b.cities[0], lengths(b)), ("ÍSAFJÖRÐUR", [2, 3])),
    "merged.xlsx": (lambda b: len(b.routes), 2),
    "kind-column.csv": (
        lambda b: [(r.tunnel, r.locomotives) for r in b.routes],
        [(0, 0), (1, 0), (0, 1)],
    ),
    "node-path.csv": (lambda b: (b.coordinates[2], lengths(b)), ((4, 51.2), [2, 3])),
    "same-label.graphml": (lambda b: b.cities, ("Arden", "France (n1)", "France (n2)")),
    "two-graphs.graphml": (lambda b: b.cities, ("Arden", "Brill")),
    "one-typo.toml": (lengths, [3, 2]),
    "polish.csv": (lengths, [3, 2, 2]),
}
WARNINGS = {
    "node-path.csv": "'path_id' of the routes was not read",
    "same-label.graphml": "share a name",
    "two-graphs.graphml": "graph 2 of the file was not read",
    "one-typo.toml": "'tunel' of the routes was not read",
    "polish.csv": "ambiguous.*'£ódŸ'.* encoding=",
}
PRIVATE = r"^[^,]*: this form is not read .* 'from,to,.* Board\(routes, tickets\)$"
REFUSED = {
    "below-routes.toml": "TOML files 'tickets' under this record",
    "ticket-typo.json": "tickets, record 2: unknown city 'Crove'",
    "foreign-colours.csv": "'rouge', 'jaune', 'gris'.* colors=",
    "ferries.txt": "column 3 or column 4.* columns=",
    **dict.fromkeys(("adjacency.json", "board.xml", "kind-dash.txt", "nested.map"), PRIVATE),
    **dict.fromkeys(("sections.txt", "underscore-tickets.txt", "wagon-lists.json"), PRIVATE),
}


@pytest.mark.parametrize("name", READ)
def test_a_sample_is_read(name):
    fact, expected = READ[name]
    with warns(WARNINGS.get(name)):
        assert fact(sample(name)) == expected


@pytest.mark.parametrize("name", REFUSED)
def test_a_sample_is_refused(name):
    with pytest.raises(ttr.FastTTRError, match=REFUSED[name]):
        sample(name)


def test_the_suggested_argument_works():
    assert sample("polish.csv", encoding="cp1250").cities[0] == "Łódź"
    colors = {"rouge": "red", "jaune": "yellow", "gris": "gray"}
    assert rows(sample("foreign-colours.csv", colors=colors))[2][3] == "yellow"
    ferries = sample("ferries.txt", columns=["city_a", "city_b", "locomotives", "length"])
    assert ferries.routes == (ttr.Route("Dunmore", "Eastholm", 3, "gray", 1),)


@pytest.mark.parametrize("encoding", ["klingon", "hex", "", 3, "ascii"])
def test_a_wrong_encoding_is_refused(encoding):
    with pytest.raises(ttr.FastTTRError, match="encoding"):
        sample("polish.csv", encoding=encoding)


def test_the_encoding_flag(tmp_path, capsys):
    (tmp_path / "deck").write_bytes("Łódź,Gdańsk,5".encode("cp1250"))
    files = [str(SAMPLES / "polish.csv"), "--tickets", str(tmp_path / "deck")]
    assert main(["tickets", *files, "--encoding", "cp1250", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["tickets"][0]["city_a"] == "Łódź"
