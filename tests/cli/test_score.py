"""`dsv score`, against published figures and on the results that outside detectors write."""

import json
import os
import random

import pytest
from conftest import dsv, public_data, read_rows, run, write_rows


def score(truth, detections, *more, **options):
    words = ["score", "--truth", truth, "--detections", detections, "--json", *more]
    return json.loads(dsv(*words, **options).stdout)


@pytest.mark.parametrize(
    ("sequence", "options", "frames", "miss_rate"),
    [
        ("PETS09-S2L1", [], 795, 0.352994),
        ("PETS09-S2L1", ["--aspect", "0.41"], 795, 0.336987),
        ("KAIST", [], 2252, 0.075756),
    ],
)
def test_published_miss_rates(sequence, options, frames, miss_rate):
    folder = public_data(sequence)
    found = score(folder / "gt/gt.txt", folder / "det/det.txt", *options)
    assert (found["frames"], round(found["log_average_miss_rate"], 6)) == (frames, miss_rate)
    assert found["accuracy_low"] < found["accuracy"] < found["accuracy_high"]


@pytest.mark.parametrize(
    ("sequence", "ap50", "ap"), [("PETS09-S2L1", 0.877303, 0.343818), ("KAIST", 0.941137, 0.459738)]
)
def test_average_precision_is_that_of_pycocotools(sequence, ap50, ap):
    folder = public_data(sequence)
    found = score(folder / "gt/gt.txt", folder / "det/det.txt")
    assert (found["ap50"], found["ap"]) == pytest.approx((ap50, ap), abs=2e-5)


def test_mot17_distractors_are_neither_false_nor_missed(tmp_path):
    truth = public_data("MOT17-09-FRCNN/gt/gt.txt")
    rows = read_rows(truth)
    assert any(row[7] == 7 for row in rows)
    for classes in ({1}, {1, 7}):
        boxes = [[*row[:6], row[7]] for row in rows if row[7] in classes]
        found = score(truth, write_rows(tmp_path / "det.txt", boxes))
        assert (found["accuracy"], found["recall"], found["fppi"]) == (1, 1, 0)


@pytest.fixture
def made_up(tmp_path, monkeypatch):
    """200 frames of three people; gives a fair detector's rows."""
    monkeypatch.chdir(tmp_path)
    chance = random.Random(1).random
    truth = [
        [frame, person, (frame * 37 + 200 * person) % 700, 50.5, 30, 80, 1]
        for frame in range(1, 201)
        for person in range(3)
    ]
    write_rows("gt.txt", truth)
    hits = [[row[0], -1, *row[2:6], 0.3 + chance()] for row in truth if chance() < 0.9]
    return hits + [[frame, -1, 5, 300, 30, 80, chance()] for frame in range(1, 201)]


def refusal(rows, *more):
    words = ["score", "--truth", "gt.txt", "--detections", write_rows("det.txt", rows), *more]
    return dsv(*words, ok=False).stderr


def accuracy(rows, *more):
    return score("gt.txt", write_rows("det.txt", rows), *more)["accuracy"]


def test_results_from_frame_zero(made_up):
    shifted = [[row[0] - 1, *row[1:]] for row in made_up]
    assert "--detections-offset 1" in refusal(shifted)
    assert accuracy(shifted, "--detections-offset", 1) == accuracy(made_up)


def test_results_that_stop_early(made_up):
    half = [row for row in made_up if row[0] <= 100]
    assert "--frames 1:100" in refusal(half)
    assert accuracy(half, "--frames", "1:100") == accuracy(made_up, "--frames", 100)
    assert accuracy(half, "--frames", 200) < 0.5


def test_results_on_every_fifth_frame(made_up):
    some = [row for row in made_up if row[0] % 5 == 1]
    assert "--every 5" in refusal(some)
    assert accuracy(some, "--every", 5) == accuracy(made_up, "--every", 5)
    assert accuracy(some, "--every", 1) < 0.2
    assert accuracy([row for row in made_up if row[0] % 5 == 0], "--every", 5) > 0.4


def test_results_with_one_score(made_up):
    flat = [[*row[:6], 1] for row in made_up]
    assert "--threshold 1" in refusal(flat)
    found = score("gt.txt", "det.txt", "--threshold", 1)
    assert "accuracy" not in found
    assert (found["recall"], found["fppi"]) == ((len(flat) - 200) / 600, 1)


def test_results_past_the_labels_no_results_and_no_file(made_up):
    assert "end at frame 200" in refusal([*made_up, [250, -1, 5, 5, 9, 9, 1]])
    assert accuracy([]) == 0
    missing = dsv("score", "--truth", "gt.txt", "--detections", "absent.txt", ok=False)
    assert "absent.txt: No such file" in missing.stderr


def test_a_decimal_comma_locale_changes_nothing(made_up, tmp_path):
    run("localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8")
    german = {**os.environ, "LOCPATH": str(tmp_path), "LC_ALL": "de_DE.UTF-8"}
    assert run("locale", "decimal_point", env=german).stdout == ",\n"
    write_rows("det.txt", made_up)
    assert score("gt.txt", "det.txt", env=german) == score("gt.txt", "det.txt")

    line = (
        "gst-launch-1.0 -q videotestsrc num-buffers=2 ! video/x-raw,width=768,height=576 "
        "! dsvdetect threshold=-1.5 ! dsvexport location=boxes.txt "
        "! dsvscore truth=gt.txt location=score.json ! fakesink"
    ).split()
    written = []
    for environment in (german, os.environ):
        run(*line, env=environment)
        written.append([(tmp_path / name).read_text() for name in ("boxes.txt", "score.json")])
    assert written[0] == written[1]
    assert "." in written[0][0]


@pytest.mark.parametrize(
    "labelled",
    [range(100, 201), range(1, 142, 10), [*range(1, 200, 10), 200], [n * n for n in range(2, 15)]],
    ids=["late", "few", "nearly a grid", "scattered"],
)
def test_frames_that_nobody_labelled_are_not_taken_as_empty(made_up, labelled):
    write_rows("gt.txt", [row for row in read_rows("gt.txt") if row[0] in labelled])
    found = score("gt.txt", write_rows("det.txt", made_up), "--frames", max(labelled))
    assert found["frames"] == len(labelled)
    assert found["accuracy"] > 0.3
    assert "not scored" in found["warning"]
