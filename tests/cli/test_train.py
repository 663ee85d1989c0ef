import os
import random
import shlex
import shutil
import struct
from pathlib import Path

import pytest
from conftest import dsv, ffmpeg, launch, read_rows

DETECTORS = ["hoglbp", "c4"]


def draw(path, width, height, seed, figures=()):
    """Random bars, then a dark 96 px figure with its head at each (x, y) of `figures`."""
    chance = random.Random(seed)
    rows = [bytearray(chance.choices(range(150, 170), k=width)) for _ in range(height)]

    def fill(left, top, across, down, level):
        for row in rows[top : top + down]:
            row[left : left + across] = chance.choices(
                range(level, level + 8), k=len(row[left : left + across])
            )

    for _ in range(width * height // 1500):
        place = chance.randrange(width), chance.randrange(height)
        fill(*place, chance.randint(3, 30), chance.randint(3, 30), chance.randint(60, 240))
    for x, y in figures:
        fill(x - 6, y, 12, 16, 20)
        fill(x - 13, y + 16, 26, 38, 30)
        fill(x - 11, y + 54, 8, 42, 20)
        fill(x + 3, y + 54, 8, 42, 20)
    Path("drawn.pgm").write_bytes(b"P5 %d %d 255\n" % (width, height) + b"".join(rows))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return Path("drawn.pgm").replace(path)


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    """Folders as users have them: mixed sizes, formats and letter case, with strays."""
    folder = tmp_path_factory.mktemp("training")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for seed in range(3):
            draw(f"people/{seed}.pgm", 96, 160, seed, [(48, 32)])
            draw(f"scenes/more scenes/{seed}.pgm", 100 + 11 * seed, 140, 10 + seed)
        ffmpeg(
            "-i people/0.pgm -vf scale=480:800 -pix_fmt yuvj420p people/LARGE.JPG"
            " -vf scale=49:81 -pix_fmt rgba people/alpha.png -pix_fmt gray16be people/grey.Png"
            " -vf crop=50:160 -pix_fmt pal8 people/narrow.png"
        )
        draw("scenes/tiny.pgm", 3, 2, 0)
        draw("scene.pgm", 240, 200, 99, [(150, 60)])
        Path("people/notes.txt").write_text("not an image")
        Path("people/._LARGE.JPG").write_text("macOS leaves these")
    return folder


@pytest.fixture(autouse=True)
def workspace(drawn, tmp_path, monkeypatch):
    shutil.copytree(drawn, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def train(more="", detector="c4", people="people", background="scenes", out="my.model", ok=True):
    words = f"{detector} --people {people} --background {background} --out {out} {more}"
    share = [] if "--person-share" in more else ["--person-share", 0.6]
    return dsv("train", *shlex.split(words), *share, ok=ok).stderr


@pytest.mark.parametrize("detector", DETECTORS)
def test_the_model_finds_what_it_was_shown(detector):
    progress = train(detector=detector)
    assert "people: 7 images; other files left out: 1" in progress
    assert "backgrounds: 4 images" in progress
    assert "fit 2 of 4, to 28 positives" in progress
    ffmpeg("-i scene.pgm scene.png")
    launch(
        "filesrc location=scene.png ! pngdec ! videoconvert"
        f" ! dsvdetect detector={detector} model=my.model ! dsvexport location=boxes.txt ! fakesink"
    )
    _, _, left, top, width, height, *_ = read_rows("boxes.txt")[0]
    assert (left + width / 2, top + height / 2) == pytest.approx((150, 108), abs=7)


@pytest.mark.parametrize("detector", DETECTORS)
def test_the_same_images_give_the_same_model(detector):
    train("--rounds 1 --jobs 1", detector, out="first.model")
    shutil.move("people", "moved")
    train("--rounds 1 --jobs 3", detector, people="moved", out="second.model")
    train("--rounds 0", detector, people="moved", out="unmined.model")
    assert Path("first.model").read_bytes() == Path("second.model").read_bytes()
    assert Path("first.model").read_bytes() != Path("unmined.model").read_bytes()


@pytest.mark.parametrize("folder", ["people", "scenes"])
@pytest.mark.parametrize(
    ("source", "share"),
    [("grey.Png", 0), ("grey.Png", 0.5), ("LARGE.JPG", 0.01), ("LARGE.JPG", 0.5)],
)
def test_a_broken_image_is_named_and_an_older_model_survives(folder, source, share):
    whole = Path("people", source).read_bytes()
    broken = Path(folder, f"cut-{source}")
    broken.write_bytes(whole[: int(share * len(whole))])
    Path("my.model").write_text("older")
    assert str(broken) in train("--force", ok=False)
    assert Path("my.model").read_text() == "older"
    assert not list(Path().glob(".*"))


def test_an_image_past_the_limit_is_refused_by_its_header():
    header = struct.pack("<2sI4xIIiiHH24x", b"BM", 0, 54, 40, 20000, 200, 1, 24)
    Path("scenes/huge.bmp").write_bytes(header + bytes(100))
    assert "scenes/huge.bmp is 20000x200, past the limit" in train(ok=False)


def test_the_output_never_replaces_an_input():
    before = Path("people/0.pgm").read_bytes()
    os.link("people/0.pgm", "linked.model")
    for out in ("people/0.pgm", "scenes/../scenes/tiny.pgm", "linked.model"):
        assert "one of the images" in train("--force", out=out, ok=False)
    assert Path("people/0.pgm").read_bytes() == before


def test_another_file_is_replaced_only_by_force():
    Path("my.model").write_text("older")
    assert "--force" in train(ok=False)
    train("--force --rounds 0")
    assert Path("my.model").read_bytes().startswith(b"dsv-model 1 c4\n")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"detector": "hog"}, "choose from: hoglbp, c4"),
        ({"people": "nowhere"}, "cannot read the folder nowhere"),
        ({"people": "scene.pgm"}, "cannot read the folder scene.pgm"),
        ({"background": "empty"}, "empty has no images"),
        ({"background": "small"}, "no background is large enough"),
        ({"background": "."}, "both the people and the backgrounds"),
        ({"out": "nowhere/my.model"}, "cannot write nowhere/my.model"),
        ({"out": "empty"}, "is a folder"),
        ({"more": "--person-share 60"}, "from 0.1 to 1"),
        ({"more": "--cost nan"}, "not a number"),
    ],
)
def test_mistakes_are_refused_before_any_training(change, cause):
    Path("empty").mkdir()
    draw("small/1.pgm", 20, 50, 0)
    message = train(**change, ok=False)
    assert cause in message
    assert "fit 1" not in message
