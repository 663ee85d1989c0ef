"""`dsv run`: its figures, and how it resumes and survives."""

import csv
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import (
    DSV,
    FOOTAGE,
    SMALL_RECIPE,
    accuracies,
    cells,
    dsv,
    ffmpeg,
    load,
    public_data,
    read_rows,
    result,
    run,
    study,
    study_words,
    write_rows,
)

pytestmark = pytest.mark.usefixtures("clip")


def outputs(out):
    names = ("results.json", "results.csv", "table.tex", "report.html")
    return [Path(out, name).read_bytes() for name in names]


def start(*more):
    words = [DSV, *map(str, study_words(*more))]
    return subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def jobs_of(process):
    listed = run("pgrep", "-P", process.pid, ok=None).stdout
    return [int(pid) for pid in listed.split()]


def signal_a_job(process, number):
    """Catches a job that has stored nothing yet, after the probe of the source."""
    assert "cells" in process.stderr.readline()
    while not (jobs := jobs_of(process)):
        assert process.poll() is None
    os.kill(jobs[0], number)


def test_a_study_gives_the_documented_results():
    printed = study().stdout
    assert "out/report.html" in printed
    assert load("out/results.json")["format"] == 1
    record = result()
    assert (record["sequence"], record["method"], record["complete"]) == ("clip", "hog", True)
    assert list(record["stability"]) == ["qp", "res", "wn", "bv"]
    assert record["accuracy_interval"][0] < record["accuracy"] < record["accuracy_interval"][1]
    for axis in ("qp", "res", "wn"):
        mild, harsh = record["axes"][axis]
        assert mild["ap50"] > 0.6 > 0.3 > harsh["ap50"]
        assert mild["psnr"] > harsh["psnr"]
        assert mild["threshold"] == harsh["threshold"] == record["threshold"]
        assert record["critical"][axis][0]["status"] == "reached"
    assert record["axes"]["qp"][0]["kbps"] > record["axes"]["qp"][1]["kbps"]
    assert [cell["size"] for cell in record["axes"]["res"]] == ["320x200", "40x26"]

    # Equations 5 to 7, over both chains of brightness.
    clean = record["accuracy"]
    changes = [(cell["accuracy"] - clean) / clean for cell in record["axes"]["bv"]]
    penalties = [change**2 * (1 if change > 0 else 0.8) for change in changes]
    assert record["stability"]["bv"] == pytest.approx(1 - (sum(penalties) / 2) ** 0.5)

    with open("out/results.csv") as table:
        assert [float(row["accuracy"]) for row in csv.DictReader(table)] == accuracies(record)


def test_each_cell_equals_its_launch_line():
    study("--every", 3, "--frames", "2:15", "--aspect", 0.41, "--threshold", 0.3, "--fps", 7)
    for cell in cells(result()):
        run("sh", "-c", cell["launch"])
        alone = load("score.json")
        assert alone["frames"] == 4
        for key in ("accuracy", "ap", "recall", "psnr", "kbps"):
            assert alone.get(key) == cell.get(key), (key, cell["launch"])


def test_results_do_not_depend_on_jobs():
    study("--jobs", 1, out="one")
    study("--jobs", 5, out="five")
    assert outputs("one") == outputs("five")


def test_methods_are_compared_in_pairs():
    specs = (
        "hog:min-height=64",
        "hog:min-height=64,threshold=-0.6,name=twin",
        "hog:min-height=128",
    )
    study(*(word for spec in specs for word in ("--detector", spec)), "--frames", 12)
    twin, weak, _ = load("out/results.json")["comparisons"]
    assert twin["methods"] == ["hog:min-height=64", "twin"]
    # Unpaired intervals would be as wide as those of the accuracies.
    assert twin["accuracy"] == {"difference": 0, "interval": [0, 0], "within_noise": True}
    assert weak["accuracy"]["within_noise"] is False
    assert weak["accuracy"]["interval"][0] > 0
    assert "min-height" in result(index=2)["warnings"][0]


def test_an_accuracy_of_zero_has_no_stability():
    printed = study("--detector", "hog:threshold=99", "--frames", 2).stdout
    assert set(result()["stability"].values()) == {None}
    assert "stability is undefined" in printed


def test_only_new_work_is_done_and_old_work_never_answers_for_it():
    def reused(*more, **where):
        return study(*more, "--frames", 4, **where).stderr.splitlines()[0]

    assert reused() == "9 cells, 0 of them done already"
    first = outputs("out")
    assert reused() == "9 cells, 9 of them done already"
    assert reused("--force") == "9 cells, 0 of them done already"
    assert outputs("out") == first
    both = ("--detector", "hog:min-height=64", "--detector", "hog:min-height=90")
    assert reused(*both) == "18 cells, 9 of them done already"
    assert reused("--every", 2) == "9 cells, 0 of them done already"

    Path("small.toml").write_text(SMALL_RECIPE.replace("0.5]", "0.1, 0.5]\nseed = 0"))
    assert reused() == "10 cells, 7 of them done already"
    Path("small.toml").write_text(SMALL_RECIPE)

    before = result()["accuracy"]
    write_rows("gt.txt", [[*row[:3], row[3] + 200, *row[4:]] for row in read_rows("gt.txt")][::2])
    assert reused("--truth-size", "640x640") == "9 cells, 9 of them done already"
    assert result()["accuracy"] < before / 2

    # Another video with the same name and time.
    stamp = Path("clip.mp4").stat().st_mtime_ns
    ffmpeg("-i clip.mp4 -vf hflip flipped.mp4")
    Path("flipped.mp4").rename("clip.mp4")
    os.utime("clip.mp4", ns=(stamp, stamp))
    assert reused("--truth-size", "640x640") == "9 cells, 0 of them done already"


def test_a_damaged_store_is_repaired():
    study("--frames", 4)
    whole = outputs("out")
    reference, second, *_ = cells(result())
    Path(f"out/store/{reference['boxes']}.txt").write_text("")
    Path(f"out/store/{second['boxes']}.json").write_text("{")
    Path(f"out/store/{second['picture']}.jpg").unlink()
    assert "7 of them done already" in study("--frames", 4).stderr
    assert outputs("out") == whole


def test_killed_at_any_moment_it_resumes_with_the_same_result():
    began = time.monotonic()
    study(out="whole")
    duration = time.monotonic() - began
    for share in (0.02, 0.1, 0.2, 0.3, 0.4, 0.45):
        with start() as process:
            time.sleep(share * duration)
            process.kill()
    study()
    assert outputs("out") == outputs("whole")
    assert not list(Path("out").rglob(".*"))


@pytest.mark.parametrize(
    ("number", "cause"), [(signal.SIGABRT, "crashed"), (signal.SIGSTOP, "hung")]
)
def test_one_job_that_crashes_or_hangs_does_not_stop_the_rest(number, cause):
    with start("--jobs", 1, "--timeout", 3) as process:
        signal_a_job(process, number)
        assert cause in process.stderr.read()
    assert process.returncode == 1
    record = result()
    # The encoder's jobs are the longest, and go first.
    (failed,) = [cell for cell in cells(record) if cell["status"] != "ok"]
    assert failed in record["axes"]["qp"]
    assert failed["accuracy"] is None
    assert record["critical"]["qp"][0]["status"] == "unknown"
    assert [value is None for value in record["stability"].values()] == [True, False, False, False]
    assert cause in Path("out/report.html").read_text()

    assert "8 of them done already" in study().stderr
    assert result()["complete"]


def test_one_method_that_fails_does_not_take_the_other_along():
    specs = ("--detector", "hog:min-height=2", "--detector", "hog:min-height=64")
    assert "raise min-height" in study(*specs, "--frames", 3, ok=False).stderr
    assert set(accuracies(result())) == {None}
    assert result(index=1)["complete"]


def test_a_second_writer_is_refused():
    with start("--jobs", 1) as first:
        signal_a_job(first, signal.SIGSTOP)
        assert "another dsv is writing" in study(ok=False).stderr
        first.kill()


def test_the_recipe_dsurvd_is_the_papers():
    study("--frames", 1, "--detector", "hog", recipe="dsurvd")
    axes = result()["axes"]
    levels = {axis: [cell["level"] for cell in cells] for axis, cells in axes.items()}
    assert levels["qp"] == [10, *range(20, 70, 5)]
    assert levels["res"] == [*(n / 8 for n in range(7, 0, -1)), 1 / 10, 1 / 12, 1 / 16, 1 / 32]
    assert levels["wn"] == pytest.approx([0.005 * 100 ** (i / 19) for i in range(20)], rel=1e-5)
    assert levels["bv"] == [0.8, 0.6, 0.4, 0.2, 1.2, 1.4, 1.6, 1.8, 2.0, 2.2]

    ffmpeg("-i clip.mp4 -frames 1 -s 1920x1080 -preset ultrafast large.mp4")
    for source, smallest in ((FOOTAGE, "width=24,height=18"), ("large.mp4", "width=64,height=36")):
        assert (
            smallest in study("--frames", 1, "--print-lines", source=source, recipe="dsurvd").stdout
        )


def test_hog_on_pets_and_the_papers_table_one():
    Path("one.toml").write_text('[[axis]]\nname="bv"\ndistortion="brightness"\nlevels=[0.8]')
    truth = public_data("PETS09-S2L1/gt/gt.txt")
    study("--truth", truth, "--every", 5, source=FOOTAGE, recipe="one.toml")
    assert result()["accuracy"] >= 0.65
    sequence = load("out/results.json")["sequences"][0]
    people = sequence["people"]
    assert sequence["frames"] == 159
    assert round(people["mean_height"], 1) == 83.8
    assert (round(people["hvc"], 2), round(people["per_frame"], 1)) == (0.23, 5.8)


def test_a_mot_folder_at_1080p_warns_that_it_is_short():
    Path("one.toml").write_text('[[axis]]\nname="qp"\ndistortion="compression"\nlevels=[40]')
    printed = dsv("run", public_data("MOT16-09"), "--recipe", "one.toml", "--out", "out").stdout
    assert "10 frames and the labels 525" in printed
    assert "30 frames/s" in result()["axes"]["qp"][0]["coding"]
