"""The site command on a lecturer's own notebooks, and the choice of a lab's stops."""

import itertools
import json
import math
import os
from unittest import mock

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

import rlcourse as rl
from rlcourse import cli
from rlcourse.cli.site import _stops
from tests.helpers import site
from tests.helpers.command import refusal, write

LAB = '''
import rlcourse as rl

def line(panels, n):
    """A line."""
    panels[0].frame("Line", x="x", y="y", xlim=(0, 3), ylim=(0, 3))
    panels[0].exact(y=n)
    return f"Its inverse is {1 / (n - POLE)}."

POLE = %d
rl.lab("Line", line, panels=1, n=rl.controls.slider("n", 1, low=1, high=3, step=1))
'''


def build(*words):
    cli.main(["site", *map(str, words)])


def files(folder):
    """What a reader can reach."""
    found = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in found.items() if name.parts[0] != ".rlcourse"}


@pytest.fixture(autouse=True)
def own_environment():
    """The command sets variables for its kernels."""
    with mock.patch.dict(os.environ):
        yield


def test_a_site_through_its_life(tmp_path, capsys):
    folder = tmp_path / "site"
    folder.mkdir()
    (folder / "CNAME").write_text("mine")
    answer = new_markdown_cell("The secret is 42.", metadata={"tags": ["solution"]})
    notes = write(tmp_path / "notes.ipynb", new_markdown_cell("# Notes"), answer)
    lab = write(tmp_path / "lab.ipynb", new_markdown_cell("# A lab"), new_code_cell(LAB % 0))
    build(folder, notes, lab)
    first = files(folder)
    assert len(list(folder.glob("labs/*/*.webp"))) == 3
    assert "The secret" in site.page(folder / "notes.html").text
    assert site.dead_links(folder) == []

    write(lab, new_markdown_cell("# A lab"), new_code_cell(LAB % 3))
    capsys.readouterr()
    message = refusal("site", folder, notes, lab)
    assert "lab.ipynb, cell 2: the lab 'Line' at n = 3 failed with ZeroDivisionError" in message
    assert "Notebooks to run: lab. 1 unchanged." in capsys.readouterr().out
    assert files(folder) == first

    build(folder, "--no-solutions", notes)
    assert not (folder / "lab.html").exists() and not list(folder.glob("labs/*/*.webp"))
    assert not any(b"secret" in content for content in files(folder).values())
    assert (folder / "CNAME").read_text() == "mine"
    assert site.dead_links(folder) == []


@pytest.mark.skipif(os.name != "posix", reason="no sockets in files")
def test_a_kernel_has_no_port_for_another_to_take(tmp_path):
    code = (
        "import ipykernel; print('It is', ipykernel.get_connection_info(unpack=True)['transport'])"
    )
    book = write(tmp_path / "own.ipynb", new_markdown_cell("# Own"), new_code_cell(code))
    build(tmp_path / "site", book)
    assert "It is ipc" in site.page(tmp_path / "site" / "own.html").text


def test_a_temporary_folder_too_deep_for_a_socket(tmp_path, monkeypatch):
    deep = tmp_path / ("x" * 100)
    deep.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(deep))
    book = write(tmp_path / "own.ipynb", new_markdown_cell("# Own"), new_code_cell("1234 * 2"))
    build(tmp_path / "site", book)
    assert "2468" in site.page(tmp_path / "site" / "own.html").text


def test_a_page_that_is_not_ours_is_kept(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert "index.html is in the way" in refusal("site", tmp_path, "2")
    assert [path.name for path in tmp_path.iterdir()] == ["index.html"]


def test_a_notebook_cannot_take_the_place_of_the_index(tmp_path):
    book = write(tmp_path / "index.ipynb", new_markdown_cell("# Mine"))
    assert "rename" in refusal("site", tmp_path / "site", book)


def test_without_the_extra_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(cli, "find_spec", lambda name: name != "myst_nb")
    assert 'pip install ".[site]"' in refusal("site", tmp_path / "site")
    assert not (tmp_path / "site").exists()


def lab_with(sliders, presets=None):
    controls = {name: rl.controls.slider(name, 37, low=0, high=100, step=1) for name in sliders}
    return rl.lab("Many", lambda panels, **settings: "", presets=presets or {}, **controls)


@pytest.mark.parametrize("sliders", ["a", "ab", "abc", "abcd"])
def test_stops_hold_the_default_and_the_ends_within_the_budget(sliders):
    stops, _ = _stops.choose(lab_with(sliders), {})
    assert 100 <= math.prod(map(len, stops.values())) <= _stops.MOST
    for name in sliders[:3]:
        assert {0, 37, 100} <= set(stops[name]) and len(stops[name]) >= 5
    assert stops.get("d", [37]) == [37]


def test_metadata_pins_a_control_and_sets_stops():
    stops, _ = _stops.choose(lab_with("abc"), {"pin": ["a"], "stops": {"b": [90, 3]}})
    assert stops["a"] == [37] and stops["b"] == [3, 37, 90] and len(stops["c"]) > 60


@pytest.mark.parametrize(
    "options, says",
    [
        ({"pin": "a"}, "must look like"),
        ({"pins": ["a"]}, "must look like"),
        ({"pin": ["z"]}, "'z'"),
        ({"stops": {"a": [101]}}, "101"),
        ({"stops": {name: list(range(50)) for name in "ab"}}, "past the limit"),
    ],
)
def test_bad_metadata_is_refused(options, says):
    with pytest.raises(ValueError, match=says):
        _stops.choose(lab_with("ab"), json.loads(json.dumps(options)))


def test_presets_pressed_in_a_row_have_frames_of_their_own():
    presets = {"Odd": {"a": 11}, "More": lambda settings: {"b": settings["b"] + 1}}
    drawn = _stops.pressed(lab_with("ab", presets))
    for a, b in itertools.product((11, 37), (37, 38, 39)):
        assert {"a": a, "b": b} in drawn
