"""report.html and the files beside it."""

import csv
import json
import re
import shutil
import xml.etree.ElementTree as ET
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, SMALL_RECIPE, dsv, load, result, run, study

pytestmark = pytest.mark.usefixtures("clip")

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = '=<script>alert(1)</script>"&_%{'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags = []
        self.text = ""
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def test_the_page_needs_no_other_file_and_leads_with_the_answer():
    study()
    page = Page("out/report.html")
    links = [tag[key] for _, tag in page.tags for key in ("href", "src") if key in tag]
    pictures = {"#" + tag["id"] for name, tag in page.tags if name == "image"}
    assert len(pictures) == 9
    assert all(link in pictures or link.startswith("data:") for link in links)
    headings = ["keeps 90% of its accuracy", "Robustness quadrangles", "Sample frames", "Versions"]
    places = [page.text.index(heading) for heading in headings]
    assert places == sorted(places)
    assert "down to QP 20" in page.text
    assert "GStreamer 1." in page.text
    assert re.search(r"too few boxes .* at: [^.]*sigma 0.5", page.text)
    assert {"hits", "misses"} <= {tag.get("class") for name, tag in page.tags if name == "rect"}


def shapes(path):
    """For the ideal detector and then each method: its centre and corners, in the ideal's units."""
    found = []
    for group in ET.parse(path).iterfind(f"{SVG}g[@class='moves']"):
        shift = float(re.match(r"translate\((\S+)", group.get("transform"))[1])
        points = group.find(f".//{SVG}polygon").get("points").split()
        found.append((shift, [tuple(map(float, point.split(","))) for point in points]))
    (left, top), _, (right, bottom), _ = found[0][1]
    unit, x0, y0 = (right - left) / 2, (left + right) / 2, (top + bottom) / 2
    return [
        (shift / unit, [((x - x0) / unit, (y0 - y) / unit) for x, y in corners])
        for shift, corners in found
    ]


def test_the_quadrangle_is_the_papers():
    study("--frames", 8)
    record = result()
    qp, res, wn, bv = record["stability"].values()
    for scale in (5, 2, 0):
        ideal, (centre, corners) = shapes(f"out/figures/clip-quadrangle-lambda{scale}.svg")
        assert ideal[0] == pytest.approx(scale)
        assert np.allclose(ideal[1], [(-1, 1), (1, 1), (1, -1), (-1, -1)])
        assert centre == pytest.approx(scale * record["accuracy"], abs=1e-3)
        assert np.allclose(corners, [(-1, qp), (1, res), (1, -wn), (-1, -bv)], atol=1e-3)


def test_users_text_stays_text():
    Path("small.toml").write_text(SMALL_RECIPE.replace('"wn"', f"'../{HOSTILE}'"))
    Path("clip.mp4").rename("<b>.mp4")
    study("--detector", f"hog:name={HOSTILE}", "--frames", 2, source="<b>.mp4")
    page = Page("out/report.html")
    assert [name for name, _ in page.tags if name == "script"] == ["script"]
    assert f"{HOSTILE} has an accuracy" in page.text
    assert "<b> in detail" in page.text
    figures = list(Path("out/figures").iterdir())
    assert len(figures) == 18
    assert all(ET.parse(figure).find(f".//{SVG}script") is None for figure in figures)
    with open("out/results.csv") as table:
        assert {row["method"] for row in csv.DictReader(table)} == {f"'{HOSTILE}"}
    assert r'"\&\_\%\{ & ' in Path("out/table.tex").read_text()


def test_report_writes_the_same_again_and_clears_only_its_own_figures():
    study("--frames", 3)
    page = Path("out/report.html").read_bytes()
    Path("out/report.html").unlink()
    shutil.copy("out/figures/clip-miss-rate.svg", "out/figures/outdated.svg")
    Path("out/figures/mine.svg").write_text("<svg/>")
    Path("out").rename("moved")
    Path("clip.mp4").unlink()
    assert "S.qp" in dsv("report", "moved").stdout
    assert Path("moved/report.html").read_bytes() == page
    assert not Path("moved/figures/outdated.svg").exists()
    assert Path("moved/figures/mine.svg").exists()


@pytest.fixture
def stored():
    """Results of format 1, as released. The file is never rewritten."""
    Path("old").mkdir()
    return Path(shutil.copy(ROOT / "tests/cli/format1/results.json", "old"))


def test_results_of_format_1_open(stored):
    printed = dsv("report", "old").stdout
    assert f"accuracy of {load(stored)['results'][0]['accuracy']:.2f}" in printed
    assert "model-labelled" in Page("old/report.html").text


def test_trackers_results_of_format_1_open(stored):
    shutil.copy(ROOT / "tests/cli/format1/trackers.json", stored)
    printed = dsv("report", "old").stdout
    for record in load(stored)["results"]:
        assert f"{record['method']} has an accuracy of {record['accuracy']:.2f}" in printed
    assert "-4 EV, 1 frame in 2" in Page("old/report.html").text
    assert Path("old/figures/clip-single-target-both-1-success.svg").exists()


def test_damaged_or_later_results_are_refused(stored):
    whole = load(stored)
    for content, cause in (
        (json.dumps(whole)[:500], "damaged"),
        (json.dumps({**whole, "format": 2}), "later dsv"),
        (json.dumps({**whole, "sequences": [{}]}), "damaged"),
        (json.dumps({**whole, "results": []}), "damaged"),
        ("[" * 100_000, "nested too deeply"),
    ):
        stored.write_text(content)
        assert cause in dsv("report", "old", ok=False).stderr
        assert not Path("old/report.html").exists()


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_lambda_control_moves_the_quadrangles_in_a_browser(clip, stored):
    dsv("report", "old")
    slide = """<script>
      const control = document.querySelector("input[type=range]");
      control.value = 2;
      control.dispatchEvent(new Event("input"));
    </script>"""
    Path("slid.html").write_text(Path("old/report.html").read_text() + slide)
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking"]
    shown = run(
        "chromium", "--headless", "--no-sandbox", f"--user-data-dir={clip}/browser", *offline,
        "--dump-dom", (clip / "slid.html").as_uri(), env={"PATH": "/usr/bin:/bin", "HOME": clip},
    ).stdout  # fmt: skip
    shifts = r'class="moves"[^>]*translate\((\S+) '
    expected = re.findall(shifts, next(Path("old/figures").glob("*lambda2.svg")).read_text())
    assert len(expected) > 1
    assert list(map(float, re.findall(shifts, shown))) == pytest.approx(
        list(map(float, expected)), abs=0.01
    )
    assert '<tspan class="lambda">2</tspan>' in shown
