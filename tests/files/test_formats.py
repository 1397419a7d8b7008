"""Formats that have a parser, files that hold several tables, and the folders' strict reader."""

import io
import json
import random
import subprocess
import sys
import warnings
import zipfile

import networkx as nx
import openpyxl
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import fastttr as ttr
from fastttr._cli.main import main
from tests.files.for_formats import (
    CITIES,
    RECORDS,
    TABLES,
    TICKETS,
    WHOLE,
    WRITERS,
    foreign_graph,
    toml,
    workbook,
    written,
)
from tests.files.for_reading import ROUTES, damaged, each, rows, warns

pytestmark = pytest.mark.filterwarnings("error::fastttr.FastTTRWarning")

PLACES = {name: [x, y] for name, x, y in CITIES}
LISTS = {kind: list(map(list, table[1:])) for kind, table in TABLES.items()}


@pytest.fixture
def load(tmp_path):
    def load(suffix, content, *files, **options):
        path = tmp_path / f"map.{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return ttr.load_board(path, *files, **options)

    return load


ONE_FILE = {
    "toml": toml(RECORDS),
    "lists.toml": "".join(f"{kind} = {json.dumps(table)}\n" for kind, table in LISTS.items()),
    "singular.toml": toml(dict(zip(("city", "route", "ticket"), RECORDS.values(), strict=True))),
    "yaml": yaml.safe_dump(RECORDS, sort_keys=False),
    "lists.yml": yaml.safe_dump(LISTS, default_flow_style=None),
    "nested.yaml": yaml.safe_dump({"board": LISTS | {"cities": PLACES}}, sort_keys=False),
    "json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"track": RECORDS}),
    "roads.json": json.dumps(
        {"cities": RECORDS["cities"][::-1], "roads": LISTS["routes"], "tickets": TICKETS}
    ),
    "stored.json": json.dumps(WHOLE.to_dict()),
    "xlsx": workbook({name.title(): [("Draft 2",), (), *t] for name, t in TABLES.items()}),
    "ods": workbook(TABLES, "odf"),
    "csv": "kind,name,x,y,from,to,length,color,points\n"
    + each("city,{0},{1},{2}", CITIES)
    + each("Route,,,,{0},{1},{2},{3}")
    + each("ticket,,,,{0},{1},,,{2}", TICKETS),
}


@pytest.mark.parametrize("form", ONE_FILE)
def test_one_file_holds_the_whole_board(load, form):
    assert load(form.rpartition(".")[2], ONE_FILE[form]) == WHOLE


def test_a_file_gives_its_name_and_rules_and_the_caller_has_the_last_word(load, tmp_path):
    text = 'name = "Vale"\n[rules]\ntrains = 9\nstations = 1\n' + ONE_FILE["toml"]
    (tmp_path / "deck").write_text("Denver,St. Louis,3")
    board = load("toml", text, tmp_path / "deck", rules={"trains": 12})
    assert (board.name, board.rules) == ("Vale", ttr.Rules(trains=12, stations=1))
    assert board.tickets == (ttr.Ticket("Denver", "St. Louis", 3),)


def test_the_caller_names_the_sheets(load):
    book = workbook({"Strecken": TABLES["routes"], "Ziele": TABLES["tickets"]})
    with pytest.raises(ttr.FastTTRError, match=r"\['Strecken', 'Ziele'\].* tables= \(--tables\)"):
        load("xlsx", book)
    with pytest.warns(ttr.FastTTRWarning, match="'Ziele' was not read.* tickets=Ziele"):
        assert not load("xlsx", book, tables={"routes": "strecken"}).tickets
    with pytest.warns(ttr.FastTTRWarning, match="'Ziele' was not read"):
        assert not load("xlsx", book, tables={"routes": "Strecken", "tickets": None}).tickets
    assert load("xlsx", book, tables={"tickets": "Ziele"}).tickets == WHOLE.tickets


def test_a_comment_belongs_to_its_own_sheet(load):
    routes = [("# from", "to", "length", "color"), *ROUTES]
    book = workbook({"Routes": routes, "Tickets": [("Deck",), *TICKETS]})
    assert load("xlsx", book).tickets == WHOLE.tickets


def test_a_faulty_table_of_json_can_be_left_out(load):
    text = json.dumps({"routes": ROUTES, "tickets": [["Denver", "Oslo", 3]]})
    with pytest.raises(ttr.FastTTRError, match="tickets, record 1: unknown city 'Oslo'"):
        load("json", text)
    assert load("json", text, tables={"tickets": None}) == ttr.Board(ROUTES, name="map")


def test_yaml_keeps_names_as_they_are_written(load):
    board = load("yaml", "- &twin [No, Off, 3]\n- *twin\n- [Off, 1_0, 2]")
    assert (board.cities, len(board.routes)) == (("No", "Off", "1_0"), 3)


@pytest.mark.parametrize("suffix", WRITERS)
def test_graph_files(load, suffix):
    with warns("the field 'km' of the routes was not read"):
        board = load(suffix, written(foreign_graph(), suffix), columns={"length": "Wagen"})
    assert board == WHOLE.replace(tickets=())
    swiss = ttr.load_board("switzerland")
    assert load(suffix, written(ttr.to_networkx(swiss), suffix)) == swiss


@pytest.mark.parametrize(
    "text",
    [
        each("{0}-{1} ({2})\t\t{3}"),
        each("{0} - {1}: {2} {3}"),
        each("{0}–{1},{2},{3}"),
        each('"{0}-{1}","{2}","{3}"'),
        each("{0} -> {1} [{2}] {3}"),
        "My map\n" + each("{0}-{1} {2} {3}"),
        each("{0},{1},{2},{3}").replace("gray", "Unspecified"),
        json.dumps([[[a, b], length, color] for a, b, length, color in ROUTES]),
    ],
)
def test_more_forms_of_routes(load, text):
    assert rows(load("txt", text)) == ROUTES


def test_tabs_and_spaces_mixed(load):
    board = load("txt", "Aa Bb\t3 red\nBb\tCc 2\tblack\nCc\tDd\t4")
    assert rows(board) == [
        ("Aa", "Bb", 3, "red"),
        ("Bb", "Cc", 2, "black"),
        ("Cc", "Dd", 4, "gray"),
    ]


def test_names_may_hold_hyphens_too(load, tmp_path):
    (tmp_path / "deck").write_text("Saint-Malo-Le-Mans (5)\nRennes-Le-Mans (3)")
    text = "Saint-Malo-Le-Mans (4)\nSaint-Malo-Rennes (2)\nRennes-Nantes (1)"
    board = load("txt", text, tmp_path / "deck")
    assert board.cities == ("Saint-Malo", "Le-Mans", "Rennes", "Nantes")
    assert [ticket.city_a for ticket in board.tickets] == ["Saint-Malo", "Rennes"]
    assert load("txt", "N-1 N-2 3\nN-2 Le-Mans 1").cities == ("N-1", "N-2", "Le-Mans")
    with pytest.raises(ttr.FastTTRError, match=r"line 2: .* 'Aa' to 'Cc-Bb' or 'Aa-Cc' to 'Bb'"):
        load("txt", "Aa-Bb (1)\nAa-Cc-Bb (2)")


def unpacks_to(size):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/workbook.xml", b" " * size)
    return data.getvalue()


def with_a_far_cell():
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(data)
    return data.getvalue()


ENTITY = '<!DOCTYPE g [<!ENTITY a "aaaa">]><graphml><graph><node id="&a;"/></graph></graphml>'
FAULTS = [
    ("yaml", "- [Aa, Bb, !!python/object/apply:int ['3']]", "line 1: YAML tags"),
    ("yaml", f"a: &a {[1] * 60}\nb: &b [*a, *a]\nc: [*b, *b]", "line 3: .* more than one row"),
    ("yaml", "&a [*a]", "line 1: .* more than one row"),
    ("yaml", "[" * 100_000, "nested too deeply|nesting depth"),
    (
        "yaml",
        "routes:\n  - [Aa, Bb, 3]\n  - [Bb, Cc, x]\n  - [Cc, Aa, 1]",
        "routes, record 2: the length is 'x'",
    ),
    ("yaml", "routes:\n  - [Aa, Bb, 3\n", "line 3: the YAML is damaged"),
    ("yaml", "routes:\n  - {a: Aa, b: Bb, length: 1, length: 2}", "line 2: .* two values"),
    ("txt", "routes:\n  - [Aa, Bb, 3, red]\n  - [Bb, Cc, 2, red]", "end its name in .yaml"),
    ("toml", "routes = [['Aa', 'Bb', 1], ['Bb', 'Cc', 0]]", "routes, record 2: the length is zero"),
    ("txt", "Aa Bb (3)\nBb-Cc (2)\nCc-Aa (1)", "line 1: expected two cities with a dash"),
    ("csv", ONE_FILE["csv"] + "Total,,,,,,13", "line 12: column 1 should say route or ticket"),
    ("toml", "routes = [", "the TOML is damaged"),
    ("toml", "routes = [['Aa', 'Bb', 1]]\n[rules]\ntrain = 3", "map.toml: unknown rule 'train'"),
    ("toml", "format = 1", "holds no list of routes"),
    ("yaml", "Aa: {Bb: 3, Cc: 2}\nBb: {Cc: 4}", "this form is not read"),
    ("json", '{"Aa": {"Bb": 3, "Cc": 2}}', "this form is not read"),
    ("json", json.dumps({"tickets": [{"a": 1}], "routes": ROUTES}), "not read .*from,to,points"),
    ("json", json.dumps({"tickets": ["Denver-El Paso"], "routes": ROUTES}), "tickets, record 1"),
    ("json", json.dumps({"routes": ROUTES, "rules": {"fun": 1}}), "unknown rule 'fun'"),
    ("json", '[{"a": "Aa", "b": "Bb", "length": 1, "Length": 2}]', "'Length' has two values"),
    ("csv", "Aa,Bb,3\n# Tickets\nAa,Bb,5", "line 2: this comment says that tickets follow"),
    ("csv", "from,to,length,color\nAa,Bb,3,#N/A", "line 2: unknown colour '#N/A'"),
    ("csv", "Aa,Bb,3,B\nBb,Cc,2,b", r"line 2: .* both B and b.*--colors.* B=black,b=blue"),
    ("csv", "Aa,Bb,3,g\nBb,Cc,2,G/R", "line 2: .* both G and g"),
    ("csv", "route,Aa,Bb,3\nferry,Bb,Cc,2\nticket,Aa,Cc,5", "line 2: column 1 should say route"),
    ("csv", "ferry,Aa,Bb,3\nroute,Bb,Cc,2\nticket,Aa,Cc,5", "line 1: column 1 should say route"),
    ("csv", "Aa,Bb,3,road\nAa,Bb,5,ticket", "line 1: column 4 should say route or ticket"),
    ("txt", "Routes\nAa,Bb,3\n\nTickets\nAa,Bb,5", r"line 4: .* tickets= \(--tickets\)$"),
    ("txt", "Aa,Bb,3\n[Tickets]\nfrom,to,points\nAa,Bb,5", "line 2: this heading starts"),
    ("csv", "Zürich,Genève,3\nGenève,Bâle,2".encode("mac_roman"), "1252; save it as UTF-8"),
    (
        "gml",
        "graph [ node [ id 0 ] node [ id 1 ] " + "edge [ source 0 target 1 length 2 ] " * 2 + "]",
        "add 'multigraph 1'",
    ),
    ("graphml", ENTITY, "XML entities"),
    ("gexf", ENTITY, "XML entities"),
    ("gml", "graph [ node [", "the GML is damaged"),
    (
        "gml",
        "graph [ node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 ] ]",
        "holds the lengths",
    ),
    ("xlsx", workbook({"R": [(), ("a", "b", "length"), ("Aa", "Bb", -1)]}), "sheet 'R', row 3"),
    ("xlsx", unpacks_to(65 << 20), "unpacked, it is over the limit"),
    ("xlsx", with_a_far_cell(), "limit"),
    ("xls", b"\xd0\xcf\x11\xe0", "save it as .xlsx"),
]


@pytest.mark.parametrize(("suffix", "content", "message"), FAULTS, ids=[f[2] for f in FAULTS])
def test_a_fault_is_named(load, suffix, content, message):
    with pytest.raises(ttr.FastTTRError, match=message):
        load(suffix, content)


@pytest.mark.parametrize(
    ("suffix", "content", "would_help"),
    [
        ("toml", "routes = [['Aa', 'Bb', 3], ['Bb', 'Cc', 2.5]]", False),
        ("csv", "from,to,length\nAa,Bb,2020-01-03", False),
        ("csv", "from,to,distance,Wagen\nAa,Bb,2.5,3", True),
    ],
)
def test_columns_are_suggested_only_if_they_could_help(load, suffix, content, would_help):
    with pytest.raises(ttr.FastTTRError, match="the length") as refusal:
        load(suffix, content)
    assert ("--columns" in str(refusal.value)) == would_help


@pytest.mark.parametrize(
    ("suffix", "content", "message"),
    [
        (
            "xlsx",
            workbook(TABLES | {"Long Tickets": TICKETS, "Ferries": ROUTES}),
            "'Long Tickets', the table 'Ferries' were not read",
        ),
        ("json", json.dumps(LISTS | {"ferries": ROUTES}), "'ferries' was not read"),
        ("toml", f"trains = 9\n{toml(RECORDS)}[rule]\nx = 1", "'trains', the key 'rule' were"),
        ("yaml", yaml.safe_dump({"trains": 9, "board": LISTS}), "the key 'trains' was not read"),
    ],
    ids=range(4),
)
def test_what_is_not_read_is_named(load, suffix, content, message):
    with pytest.warns(ttr.FastTTRWarning, match=message):
        load(suffix, content)


def test_what_is_not_read_of_a_tickets_file_is_named(load, tmp_path):
    (tmp_path / "deck").write_text(json.dumps(LISTS | {"long": TICKETS}))
    with pytest.warns(ttr.FastTTRWarning, match="deck: .*'routes', the table 'long' were not read"):
        load("toml", ONE_FILE["toml"], tmp_path / "deck")


@pytest.mark.parametrize("form", ["graphml", "gexf", "for-all.graphml"])
def test_a_graph_file_has_default_values(load, form):
    graph, suffix = nx.Graph(edge_default={"length": 2, "color": "red"}), form.rpartition(".")[2]
    graph.add_edges_from([("Aa", "Bb", {"length": 3, "color": "blue"}), ("Bb", "Cc")])
    data = written(graph, suffix)
    if form != suffix:
        data = data.replace(b'for="edge"', b'for="all"')
    with warns(form != suffix and "of the cities were not read"):
        assert rows(load(suffix, data)) == [("Aa", "Bb", 3, "blue"), ("Bb", "Cc", 2, "red")]


def edited_workbook(suffix, merged=False, error_in=None, error="#N/A"):
    """Two routes, of which the first is red, in a table that starts at B2 of a second sheet."""
    table = [["from", "to", "length", "color", "note"], ["Aa", "Bb", 3, "red", None]]
    table.append(["Bb", "Cc", 2, None, None])
    data = io.BytesIO()
    with pd.ExcelWriter(data, engine="odf" if suffix == "ods" else "openpyxl") as writer:
        pd.DataFrame().to_excel(writer, sheet_name="Empty")
        where = {"sheet_name": "Routes", "startrow": 1, "startcol": 1}
        pd.DataFrame(table).to_excel(writer, header=False, index=False, **where)
        if suffix == "xlsx":
            sheet = writer.book["Routes"]
            if merged:
                sheet.merge_cells("E3:E4")
            if error_in:
                sheet.cell(4, error_in + 1, error)
        else:
            lines = writer.book.spreadsheet.lastChild.childNodes
            if merged:
                lines[2].childNodes[4].setAttribute("numberrowsspanned", 2)
            if error_in:
                cell = lines[3].childNodes[error_in]
                cell.setAttrNS("urn:calcext", "value-type", "error")
                cell.firstChild.addText(error)
    return data.getvalue()


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_merged_cells_and_errors_are_not_empty(load, suffix):
    def colors(**edits):
        return [route.color for route in load(suffix, edited_workbook(suffix, **edits)).routes]

    assert colors(merged=True) == ["red", "red"]
    with warns("the column 'note' of the routes was not read"):
        assert colors(error_in=5) == ["red", "gray"]
    for column in (1, 4):
        with pytest.raises(ttr.FastTTRError, match=r"row 4: a cell holds .*#N/A"):
            colors(error_in=column)


def test_a_formula_needs_its_value(load):
    with pytest.raises(ttr.FastTTRError, match=r"row 4: .*uncalculated formula"):
        load("xlsx", edited_workbook("xlsx", error_in=4, error="=E3"))


def test_the_first_column_can_be_skipped_by_flag(tmp_path, capsys):
    (tmp_path / "map").write_text("1. Ayr - Bath 3\n2. Bath - Cork 2")
    for skip in "-_":
        assert (
            main(["check", str(tmp_path / "map"), "--columns", f"{skip},city_a,-,city_b,length"])
            == 0
        )
        assert "3 cities, 2 routes" in capsys.readouterr().out


def test_a_study_against_tickets_names_its_flag(tmp_path, capsys):
    (tmp_path / "deck").write_text("from,to,points\nDenver,Omaha,4")
    assert main(["study", "usa", "--against", str(tmp_path / "deck")]) == 2
    assert "use --against-tickets" in capsys.readouterr().err


def test_check_keeps_paths_short_and_counts_whole(tmp_path):
    assert "\nswitzerland/borders.csv: 17 rows of borders\n" in str(ttr.check_board("switzerland"))
    path = tmp_path / ("x" * 80)
    path.write_text("Aa,Bb,3")
    assert "\n  1 row of routes\n" in str(ttr.check_board(path))


def test_a_missing_library_names_the_extra(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "yaml", None)
    with pytest.raises(ttr.FastTTRError, match=r'pip install "\.\[files\]"'):
        load("yaml", ONE_FILE["yaml"])


@settings(max_examples=20)
@given(seed=st.integers(0, 2**32))
def test_a_damaged_file_gives_a_board_or_our_error(tmp_path_factory, seed):
    rng = random.Random(seed)
    graphs = {suffix: written(foreign_graph(), suffix) for suffix in WRITERS}
    for name, content in (ONE_FILE | graphs | {"txt": each("{0}-{1} ({2}) {3}")}).items():
        path = tmp_path_factory.getbasetemp() / f"damaged.{name}"
        path.write_bytes(damaged(content, rng))
        try:
            with warnings.catch_warnings(action="ignore"):
                board = ttr.load_board(path)
        except ttr.FastTTRError as error:
            assert "\n" not in str(error)
        else:
            assert all(route.length > 0 for route in board.routes)


@pytest.mark.parametrize("name", ttr.list_boards())
def test_folders_need_no_guess_and_the_two_readers_agree(name, tmp_path, monkeypatch):
    board = ttr.load_board(name)
    ttr.save_board(board, tmp_path / "saved")
    with monkeypatch.context() as patch:
        patch.delattr("fastttr._files.reading.formats.open_document")
        patch.delattr("fastttr._files.reading.separated.split_text")
        assert ttr.load_board(tmp_path / "saved") == ttr.load_board(name) == board
    monkeypatch.setattr("fastttr._files.load.read_strictly", lambda *_: None)
    assert ttr.load_board(tmp_path / "saved") == board


def test_built_in_boards_import_no_general_reader():
    code = "import sys, fastttr as t; list(map(t.load_board, t.list_boards())); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    readers = {name.rpartition(".")[2] for name in loaded if "._files.reading." in name}
    assert readers == {"meanings", "sheet", "text"}
