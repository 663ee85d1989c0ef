"""Runs the examples in the README and docs/.

Each page's `sh` blocks run in order in one folder, with the first 21 frames of vtest.avi, their
labels as gt.txt, detections as det.txt, and a network as mine.onnx. A `toml` block is first saved
under the name in its opening comment. `console` blocks are the project's own scripts, which .ci/run
calls, or need data that is not ours.
"""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from conftest import DEMO_LABELS, DSV, FOOTAGE, ROOT, ffmpeg, load, public_data, run, write_rows

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BUILD = Path(DSV).parents[2]
ENVIRONMENT = {
    **os.environ,
    # With the python3 that has Debian's modules.
    "PATH": f"{Path(DSV).parent}:{Path(sys.executable).parent}:{os.environ['PATH']}",
    "PKG_CONFIG_PATH": str(BUILD / "meson-uninstalled"),
    "LD_LIBRARY_PATH": str(BUILD / "gst-libs/gst/dsv"),
}


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def shell(script):
    return run("bash", "-euo", "pipefail", "-c", script, env=ENVIRONMENT)


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ffmpeg(f"-i {shlex.quote(str(FOOTAGE))} -frames 21 -c copy vtest.avi")
    shutil.copy(DEMO_LABELS, "gt.txt")
    shutil.copytree(ROOT / "pipelines/examples", "pipelines/examples")
    shutil.copy(ROOT / "tests/cli/graphs/yolov8.onnx", "mine.onnx")
    rows = [line.split(",") for line in DEMO_LABELS.read_text().split()]
    write_rows("det.txt", [[*map(float, row[:6]), rank] for rank, row in enumerate(rows)])


@pytest.mark.usefixtures("workspace")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if "sh" in dict(blocks(page))], ids=lambda page: page.name
)
def test_examples_run(page):
    for language, code in blocks(page):
        if language == "toml":
            Path(re.match(r"# (\S+)", code)[1]).write_text(code)
        elif language == "sh":
            shell(code)


@pytest.mark.usefixtures("workspace")
def test_the_c_example_reads_boxes_and_the_score():
    (script,) = [code for _, code in blocks(ROOT / "docs/embedding.md")]
    printed = shell(script).stdout
    assert re.search(r"^frame 21: [1-9]\d* people", printed, re.MULTILINE)
    assert float(re.search(r"^accuracy (\S+)", printed, re.MULTILINE)[1]) > 0.5


def test_the_readmes_launch_line_on_all_of_pets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(public_data("PETS09-S2L1/gt/gt.txt"), "gt.txt")
    Path("vtest.avi").symlink_to(FOOTAGE)
    shell(next(code for _, code in blocks(PAGES[0]) if code.startswith("gst-launch")))
    found = load("score.json")
    assert (found["frames"], found["complete"]) == (795, True)
    assert found["ap50"] > 0.6


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\(([^)#:]+)[^)]*\)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)


def test_every_property_and_option_is_documented():
    page = (ROOT / "docs/elements.md").read_text()
    elements = re.findall(r"^\s+(dsv\w+):", run("gst-inspect-1.0", "dsv").stdout, re.MULTILINE)
    assert len(elements) >= 8
    for element in elements:
        section = page.split(f"\n## {element}\n")[1].split("\n## ")[0]
        listed = run("gst-inspect-1.0", element).stdout.split("Element Properties:")[1]
        for name in set(re.findall(r"^  ([a-z-]+) +:", listed, re.MULTILINE)):
            assert name in ("name", "parent", "qos") or f"`{name}`" in section, (element, name)

    page = (ROOT / "docs/command.md").read_text()
    for command in ("run", "score", "report", "list", "fetch"):
        for option in re.findall(
            r"^  (--[a-z-]+)", run(DSV, command, "--help").stdout, re.MULTILINE
        ):
            assert f"`{option}" in page, option
