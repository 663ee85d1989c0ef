import importlib.util
import json
import sys

import pytest
from conftest import ROOT, dsv, public_data, run


def score(truth, *words):
    return json.loads(dsv("score", "--truth", truth, *words, "--json").stdout)


TRACK_KEYS = ("hota", "mota", "motp", "idf1", "false_positives", "misses", "switches")


@pytest.mark.parametrize(
    ("name", "tracker", "values"),
    [
        ("TUD-Campus", "cem", (0.391397, 0.526462, 0.722799, 0.557659, 13, 150, 7)),
        ("MOT17-09-FRCNN", "mpntrack", (0.614393, 0.701596, 0.900880, 0.726983, 168, 1412, 9)),
    ],
)
def test_tracks_score_as_in_trackeval(name, tracker, values):
    folder = public_data(name)
    result = score(folder / "gt/gt.txt", "--tracks", folder / f"{tracker}-tracks.txt")
    assert [result[key] for key in TRACK_KEYS] == pytest.approx(values, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "values"),
    [("David", (0.239006, 0.249216, 0.333333, 0.329087)), ("Crossing", (0.677071, 0.667460))],
)
def test_struck_scores_as_published(name, values):
    folder = public_data(f"otb/{name}")
    result = score(folder / "groundtruth_rect.txt", "--trajectory", folder / "struck-published.txt")
    keys = ("mean_iou", "success_auc", "success_25", "precision_20")[: len(values)]
    assert [result[key] for key in keys] == pytest.approx(values, abs=1e-6)
    if name == "David":
        assert result["mean_center_error"] == pytest.approx(42.8008, abs=1e-4)


@pytest.mark.parametrize(
    ("lines", "named", "options", "frames"),
    [
        (slice(40), "--frames 40", "--frames 40", 40),
        (slice(60, None), "--results-offset 60", "--frames 61:", 40),
        (slice(None, None, 5), "--every N", "--every 5", 20),
    ],
)
def test_a_trajectory_of_fewer_lines_needs_an_option(tmp_path, lines, named, options, frames):
    rows = [(100 + frame * 37 % 280, 50) for frame in range(100)]
    truth, found = tmp_path / "gt.txt", tmp_path / "found.txt"
    truth.write_text("".join(f"{x},{y},30,80\n" for x, y in rows))
    found.write_text("".join(f"{x},{y},{x + 29},{y + 79},0.9\n" for x, y in rows[lines]))
    assert named in dsv("score", "--truth", truth, "--trajectory", found, ok=False).stderr
    result = score(truth, "--trajectory", found, *options.split())
    assert (result["frames"], result["mean_iou"]) == (frames, 1)


def test_tracks_from_frame_zero_need_an_offset(tmp_path):
    truth, found = tmp_path / "gt.txt", tmp_path / "found.txt"
    truth.write_text("1,1,0,0,9,9,1\n2,1,50,0,9,9,1\n")
    found.write_text("0,3,0,0,9,9\n1,3,50,0,9,9\n")
    refusal = dsv("score", "--truth", truth, "--tracks", found, ok=False).stderr
    assert "--results-offset 1" in refusal
    assert score(truth, "--tracks", found, "--results-offset", 1)["hota"] == 1


@pytest.mark.skipif(not importlib.util.find_spec("trackeval"), reason="trackeval is not installed")
def test_random_tracks_score_as_in_trackeval():
    run(sys.executable, ROOT / "tests/bench/score.py", "--agreement")
