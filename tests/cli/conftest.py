import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DSV = os.environ["DSV_COMMAND"]
FOOTAGE = Path(os.environ["DSV_FOOTAGE"])
DEMO_LABELS = ROOT / "pipelines/demo-labels/model-labelled.txt"

SMALL_RECIPE = """
[[axis]]
name = "qp"
distortion = "compression"
levels = [20, 65]
[[axis]]
name = "res"
distortion = "resolution"
levels = ["1/2", "1/16"]
[[axis]]
name = "wn"
distortion = "noise"
levels = [0.005, 0.5]
[[axis]]
name = "bv"
distortion = "brightness"
levels = [[0.8], [1.2]]
"""


def run(*words, ok=True, **options):
    done = subprocess.run(
        list(map(str, words)), capture_output=True, text=True, timeout=240, check=False, **options
    )
    assert done.returncode >= 0, done.stderr
    if ok is not None:
        assert (done.returncode == 0) == ok, done.stdout + done.stderr
    return done


def dsv(*words, **options):
    return run(DSV, *words, **options)


def launch(line, **options):
    """Runs a launch line, which fails rather than waits for a debugger if it crashes."""
    return run("gst-launch-1.0", "--no-fault", *shlex.split(line), **options)


def ffmpeg(words):
    return run("ffmpeg", "-nostdin", "-v", "error", "-y", *shlex.split(words))


def load(path):
    return json.loads(Path(path).read_text())


def public_data(name):
    path = Path(os.environ["DSV_DATA"]) / name
    if not path.exists():
        pytest.skip(f"the public data set file {name} is not in ../shared/data")
    return path


def published_model(name):
    """The folder of a detector's published files."""
    path = Path(os.environ["DSV_MODEL_PATH"]) / name
    if not path.exists():
        pytest.skip(f"the model of {name} is not in ../shared/models")
    return path


def read_rows(path):
    return [[float(field) for field in line.split(",")] for line in Path(path).read_text().split()]


def write_rows(path, rows):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(",".join(f"{value:g}" for value in row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="session")
def clip_folder(tmp_path_factory):
    """16 frames, far enough apart that labels on the wrong frame would match nobody."""
    folder = tmp_path_factory.mktemp("clip")
    ffmpeg(
        f"-i {shlex.quote(str(FOOTAGE))} -vf select=not(mod(n\\\\,10)),setpts=N/10/TB,"
        f"crop=640:400:128:0 -frames 16 -c:v libx264 -qp 0 -preset ultrafast {folder}/clip.mp4"
    )
    rows = [
        [(frame - 1) // 10 + 1, person, left - 128, *rest]
        for frame, person, left, *rest in read_rows(DEMO_LABELS)
        if frame % 10 == 1 and frame <= 151 and left > 128 and rest[0] + rest[2] < 400
    ]
    write_rows(folder / "gt.txt", rows)
    (folder / "small.toml").write_text(SMALL_RECIPE)
    return folder


@pytest.fixture
def clip(clip_folder, tmp_path, monkeypatch):
    """Works in a folder that has clip.mp4, gt.txt and small.toml."""
    shutil.copytree(clip_folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def write_rotated(name):
    """The clip as a phone would store it: on its side, with a tag that turns it upright."""
    ffmpeg("-i clip.mp4 -vf transpose=clock -qp 0 side.mp4")
    ffmpeg(f"-i side.mp4 -c copy -metadata:s:v rotate=90 {name}")


def study_words(*more, source="clip.mp4", out="out", recipe="small.toml"):
    detector = [] if "--detector" in more else ["--detector", "hog:min-height=64"]
    truth = [] if "--truth" in more else ["--truth", "gt.txt"]
    return ["run", source, *truth, *detector, "--recipe", recipe, "--out", out, *more]


def study(*more, ok=True, **where):
    return dsv(*study_words(*more, **where), ok=ok)


def result(out="out", index=0):
    return load(f"{out}/results.json")["results"][index]


def cells(record):
    return [record["reference"], *(cell for axis in record["axes"].values() for cell in axis)]


def accuracies(record):
    return [cell["accuracy"] for cell in cells(record)]
