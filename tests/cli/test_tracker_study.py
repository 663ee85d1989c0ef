import csv
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from conftest import (
    DEMO_LABELS,
    FOOTAGE,
    cells,
    dsv,
    ffmpeg,
    load,
    read_rows,
    result,
    run,
    write_rows,
)

FRAMES = 21
STREET = "street.avi --frames 21 --truth street.txt"
RECIPE = """
[[axis]]
name = "dark"
distortion = "exposure"
levels = [-1, -12]
sigma = 0.01
[[axis]]
name = "blur"
distortion = "defocus"
levels = [1, 4]
[[axis]]
name = "both"
distortion = "combination"
axes = ["blur", "dark"]
[[axis]]
name = "fps"
distortion = "frame-rate"
levels = [2]
"""
# A patch of the footage slides over a still background, 2 px a frame.
PATH = [[20 + 2 * frame, 30, 40, 48] for frame in range(FRAMES)]


@pytest.fixture(scope="module")
def sequences(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sequences")
    footage = shlex.quote(str(FOOTAGE))
    (folder / "otb/img").mkdir(parents=True)
    ffmpeg(
        f"-i {footage} -filter_complex 'trim=end_frame=1,loop=-1:1,setpts=N/10/TB,split[a][b];"
        "[a]crop=160:120:0:400[ground];[b]crop=40:48:250:225[patch];[ground][patch]overlay=20+round(20*t):30'"
        f" -frames {FRAMES} -start_number 300 {folder}/otb/img/%04d.png"
    )
    write_rows(folder / "otb/groundtruth_rect.txt", PATH)
    (folder / "tld").mkdir()
    ffmpeg(f"-start_number 300 -i {folder}/otb/img/%04d.png -q 2 {folder}/tld/patch.mpg")
    corners = [[x, y, x + w - 1, y + h - 1] for x, y, w, h in PATH]
    write_rows(folder / "tld/gt.txt", corners)
    write_rows(folder / "tld/init.txt", corners[:1])
    ffmpeg(f"-i {footage} -frames {FRAMES} -c copy {folder}/street.avi")
    shutil.copy(DEMO_LABELS, folder / "street.txt")
    (folder / "recipe.toml").write_text(RECIPE)
    (folder / "fps.toml").write_text(RECIPE[RECIPE.rindex("[[axis]]") :])
    return folder


@pytest.fixture(autouse=True)
def workspace(sequences, tmp_path, monkeypatch):
    shutil.copytree(sequences, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def study(words, recipe="recipe.toml", out="out", **options):
    return dsv("run", *shlex.split(words), "--recipe", recipe, "--out", out, **options)


def score_of_line(cell):
    run("bash", "-c", cell["launch"])
    return load("score.json")


def test_otb_and_tld_folders_are_followed_until_it_is_too_dark():
    printed = study("otb tld --tracker struck --tracker tld").stdout
    assert "a box that never moves" in printed
    records = load("out/results.json")["results"]
    assert [(record["sequence"], record["method"]) for record in records] == [
        (sequence, method) for sequence in ("otb", "tld") for method in ("struck", "tld")
    ]
    # The still box shares (40 - 2 n) / (40 + 2 n) with the patch, n frames on.
    still = sum((40 - 2 * n) / (40 + 2 * n) for n in range(FRAMES)) / FRAMES
    for record in records:
        assert record["task"] == "single-target"
        assert record["mean_iou"] > 0.8
        assert record["accuracy"] == record["success_auc"]
        assert record["accuracy_interval"] is None
        assert record["baseline"]["mean_iou"] == pytest.approx(still, abs=1e-6)
        dim, black = record["axes"]["dark"]
        assert dim["accuracy"] > 0.7 > 0.5 > black["accuracy"]
        assert record["critical"]["dark"][0]["safe"]["level"] == -1
        assert sum(dim["success_curve"]) / 21 == pytest.approx(dim["accuracy"])
        assert dim["precision_curve"][20] == dim["precision_20"]
        assert record["axes"]["both"][1]["label"] == "radius 1 px, -12 EV"


def test_each_cell_is_what_its_launch_line_scores():
    study("otb --tracker struck")
    for cell in cells(result()):
        assert score_of_line(cell)["accuracy"] == pytest.approx(cell["accuracy"], abs=1e-6)
    assert score_of_line(result()["axes"]["fps"][0])["frames"] == 11
    line = result()["axes"]["both"][1]["launch"]
    assert "dsvdefocus radius=1 ! dsvbrightness exposure=-12 ! dsvnoise sigma=0.01" in line


def test_the_report_plots_each_condition():
    study("otb --tracker struck")
    figures = {path.stem for path in Path("out/figures").iterdir()}
    for condition in ("clean", "dark-1", "dark-2", "blur-2", "both-1", "fps-1"):
        for plot in ("success", "precision"):
            assert f"otb-single-target-{condition}-{plot}" in figures
    quadrangle = Path("out/figures/otb-single-target-quadrangle-lambda5.svg").read_text()
    assert all(f"S.{axis}<" in quadrangle for axis in ("dark", "blur", "both", "fps"))
    with open("out/results.csv") as file:
        reference = next(csv.DictReader(file))
    assert float(reference["mean_iou"]) == result()["mean_iou"]
    page = Path("out/report.html").read_bytes()
    dsv("report", "out")
    assert Path("out/report.html").read_bytes() == page


def test_mot_labels_serve_all_three_tasks_which_are_never_compared():
    detector = "--detector hog:min-height=64"
    study(
        f"{STREET} {detector} --tracker bytetrack --tracker struck",
        "fps.toml",
    )
    results = load("out/results.json")
    assert [(record["method"], record["task"]) for record in results["results"]] == [
        ("hog", "detection"),
        ("hog+bytetrack", "many-targets"),
        ("struck", "single-target"),
    ]
    assert results["comparisons"] == []
    hog, bytetrack, struck = results["results"]
    assert bytetrack["accuracy"] == bytetrack["hota"] > 0.2
    people = {row[1] for row in read_rows("street.txt") if row[6] == 1 and row[0] <= FRAMES}
    assert struck["reference"]["targets"] == len(people) > 3
    for cell in cells(bytetrack) + cells(struck):
        assert score_of_line(cell)["accuracy"] == pytest.approx(cell["accuracy"], abs=1e-6)

    # The detector's boxes were taken on the way to the tracker.
    study(f"{STREET} {detector}", "fps.toml", "alone")
    for ours, alone in zip(cells(hog), cells(result("alone")), strict=True):
        assert ours["boxes"] == alone["boxes"]
        boxes = f"store/{ours['boxes']}.txt"
        assert Path("out", boxes).read_text() == Path("alone", boxes).read_text() != ""
        assert ours["psnr"] == alone["psnr"]


def test_new_labels_start_a_single_target_tracker_again():
    study("otb --tracker struck", "fps.toml")
    assert "2 of them done already" in study("otb --tracker struck", "fps.toml").stderr
    write_rows("otb/groundtruth_rect.txt", [[x + 4, y, w, h] for x, y, w, h in PATH])
    assert "0 of them done already" in study("otb --tracker struck", "fps.toml").stderr


def test_labels_of_a_larger_copy_give_the_same_overlap():
    study("otb --tracker struck", "fps.toml")
    write_rows("large.txt", [[2 * value for value in row] for row in PATH])
    study("otb --truth large.txt --truth-size 320x240 --tracker struck", "fps.toml", "large")
    assert result("large")["mean_iou"] == pytest.approx(result()["mean_iou"], abs=1e-6)


def test_a_first_box_that_cannot_be_tracked_is_lost_and_the_rest_go_on():
    rows = [[frame + 1, 1, *box, 1] for frame, box in enumerate(PATH)]
    write_rows("two.txt", rows + [[frame + 1, 2, 100, 100, 1, 1, 1] for frame in range(FRAMES)])
    printed = study("otb --truth two.txt --tracker struck", "fps.toml").stdout
    assert "target 2 counts as lost" in printed
    assert result()["complete"]
    assert 0.4 < result()["mean_iou"] < 0.55


def test_a_box_in_the_spec_is_followed():
    study("otb --tracker struck:box=20,30,40,48,name=given --tracker struck", "fps.toml")
    assert result(index=0)["method"] == "given"
    assert result(index=0)["accuracy"] == result(index=1)["accuracy"]


def test_dvsd_is_the_default_for_trackers_alone():
    lines = dsv("run", "otb", "--tracker", "tld", "--print-lines", "--out", "out").stdout
    assert lines.count("gst-launch-1.0") == 19
    assert (
        "dsvdefocus radius=2.25 ! dsvbrightness exposure=-5 ! dsvnoise shot=0.02 sigma=0.01"
        in lines
    )


@pytest.mark.parametrize(
    ("words", "recipe", "cause"),
    [
        ("otb --tracker nobody", RECIPE, "struck"),
        ("otb --tracker struck:box=22,30,40,48 --frames 2:9", RECIPE, "is for frame 2"),
        ("otb --tracker struck --truth short.txt", RECIPE, "5 lines"),
        ("street.avi --tracker struck --truth nameless.txt", RECIPE, "no id"),
        ("otb --tracker struck", RECIPE.replace('"blur", "dark"', '"blur", "fps"'), "earlier axis"),
        ("otb --tracker struck", RECIPE.replace("[1, 4]", "[1]"), "one length"),
        ("otb --tracker struck", RECIPE.replace("[2]", "[1.5]"), "whole number"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_refusals_name_the_cause(words, recipe, cause):
    Path("own.toml").write_text(recipe)
    write_rows("short.txt", PATH[:5])
    write_rows("nameless.txt", [[row[0], -1, *row[2:]] for row in read_rows("street.txt")])
    assert cause in study(words, "own.toml", ok=False).stderr


def test_a_study_works_in_the_light_that_the_source_declares():
    grey = "-f lavfi -i color=0x808080:160x120:d=0.4 -qp 0 -colorspace bt709 -color_primaries bt709"
    write_rows("still.otb.txt", [PATH[0]] * 10)
    Path("dim.toml").write_text('[[axis]]\nname = "dim"\ndistortion = "exposure"\nlevels = [-2]\n')
    levels = []
    for curve in ("iec61966-2-1", "bt709"):
        ffmpeg(f"{grey} -color_range tv -color_trc {curve} grey.mp4")
        study("grey.mp4 --truth still.otb.txt --tracker struck", "dim.toml")
        levels.append(result()["axes"]["dim"][0]["mean_level"])
    # A quarter of level 128's light, by each standard's formula.
    assert levels == pytest.approx([65.7, 56.8], abs=1.1)


def replay(labels, score):
    """A detector that answers with the labels, at one score."""
    Path("replay.py").write_text(
        "import json, sys\n"
        f"rows = {read_rows(labels)}\n"
        "for head in map(json.loads, sys.stdin.buffer):\n"
        "    sys.stdin.buffer.read(head['bytes'])\n"
        f"    boxes = [dict(bbox=r[2:6], score={score}) for r in rows if r[0] == head['frame']]\n"
        "    print(json.dumps(dict(frame=head['frame'], boxes=boxes)))\n"
    )
    return f"--detector 'exec:{sys.executable} -S replay.py'"


def test_bytetrack_gets_the_true_frame_rate_and_every_nth_of_the_frames_kept():
    lines = study("otb --tracker bytetrack --fps 7 --every 2 --print-lines", "fps.toml").stdout
    tracked = [line for line in lines.splitlines() if "dsvtrack" in line]
    assert len(tracked) == 2
    for line, interval in zip(tracked, (2, 4), strict=True):
        assert f"interval={interval} ! capssetter" in line
        assert "framerate=7/1" in line


def test_bytetrack_says_when_no_detection_is_sure_enough():
    write_rows("one.txt", [[frame + 1, 1, *box, 1] for frame, box in enumerate(PATH)])
    words = f"otb --truth one.txt {replay('one.txt', 0.55)} --tracker bytetrack"
    assert "the best scored 0.55" in study(words, "fps.toml").stdout
    study(words + ":threshold=0.5", "fps.toml")
    assert result(index=1)["hota"] > 0.8


def test_a_target_that_starts_on_a_filtered_frame_gets_no_frame_for_free():
    # The labels stay put while the patch moves, and the first ten are hardly visible.
    rows = [[frame + 1, 1, *PATH[0], 1, 1, 0.1 if frame < 10 else 1] for frame in range(FRAMES)]
    write_rows("hidden.txt", rows)
    study("otb --truth hidden.txt --min-visibility 0.5 --tracker struck", "fps.toml")
    expected = sum((40 - 2 * n) / (40 + 2 * n) for n in range(10, FRAMES)) / (FRAMES - 10)
    assert result()["mean_iou"] == pytest.approx(expected, abs=0.025)


def test_a_target_that_never_comes_fails_its_cells():
    assert (
        "nobody to follow"
        in study(f"{STREET} --tracker struck:target=37", "fps.toml", ok=False).stderr
    )
    assert not result()["complete"]


def test_each_named_target_has_its_own_baseline_and_is_on_the_sample_frame():
    printed = study(
        f"{STREET} --tracker struck:target=1,name=a --tracker struck:target=2,name=b", "fps.toml"
    ).stdout
    assert "never moves, for a" in printed and "never moves, for b" in printed
    assert load("out/results.json")["sequences"][0]["sample_frame"] > 1
    assert len(result()["reference"]["sample"]["hits"]) == 1
