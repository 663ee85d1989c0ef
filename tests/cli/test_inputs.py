"""Sources, recipes and options as users bring them."""

import shlex
import shutil
from pathlib import Path

import pytest
from conftest import (
    accuracies,
    dsv,
    ffmpeg,
    launch,
    load,
    read_rows,
    result,
    run,
    study,
    write_rotated,
    write_rows,
)

pytestmark = pytest.mark.usefixtures("clip")

AXIS = '[[axis]]\nname = "a"\ndistortion = "{}"\nlevels = {}\n'
AWKWARD = "Caméra 1 \"a\" 'b' 100%d ! \\ $(x), y=z"


@pytest.fixture
def one_level(clip):
    Path("small.toml").write_text(AXIS.format("noise", "[0.05]"))


def write_images(pattern, first):
    Path(pattern).parent.mkdir(parents=True)
    launch(
        "filesrc location=clip.mp4 ! decodebin ! dsvrgb ! pngenc compression-level=0 "
        f"! multifilesink location={pattern} index={first}"
    )


@pytest.mark.usefixtures("one_level")
def test_one_recording_in_many_forms_gives_one_result():
    study(out="plain")
    shutil.copy("clip.mp4", f"{AWKWARD}.mp4")
    ffmpeg("-i clip.mp4 -f lavfi -i sine=d=2 -map 1 -map 0 -c:v copy sound.mkv")
    ffmpeg("-i clip.mp4 -c copy stream.ts")
    write_rotated("turned.mp4")
    write_images("from0/%04d.png", 0)
    write_images("unpadded/cam2_%d.PNG", 95)
    Path("unpadded/._cam2_95.PNG").write_text("what macOS leaves")
    Path("unpadded").rename(AWKWARD)
    for source in (
        f"{AWKWARD}.mp4",
        Path("clip.mp4").resolve().as_uri(),
        "sound.mkv",
        "stream.ts",
        "turned.mp4",
        "from0/",
        AWKWARD,
    ):
        study(source=source, out=f"out {AWKWARD}")
        record = result(f"out {AWKWARD}")
        assert accuracies(record) == accuracies(result("plain")), source
        run("sh", "-c", record["reference"]["launch"])
        assert load("score.json")["accuracy"] == record["accuracy"]


def test_mot_folders_bring_their_labels_and_frame_rate():
    for name in ("first", "second"):
        Path(name, "img1").mkdir(parents=True)
        ffmpeg(f"-i clip.mp4 -q 2 {name}/img1/%06d.jpg")
        write_rows(f"{name}/gt/gt.txt", read_rows("gt.txt"))
    Path("first/seqinfo.ini").write_text("[Sequence]\nframeRate=5\n")
    Path("small.toml").write_text(AXIS.format("compression", "[30]"))
    words = "run first second --detector hog:min-height=64 --recipe small.toml --every 3 --out out"
    assert "set --fps" in dsv(*words.split()).stdout
    first, second = result(index=0), result(index=1)
    assert (first["sequence"], second["sequence"]) == ("first", "second")
    assert first["ap50"] == second["ap50"] > 0.7
    kbps = [record["axes"]["a"][0]["kbps"] for record in (first, second)]
    assert kbps[1] / kbps[0] == pytest.approx(25 / 5, rel=0.01)


@pytest.mark.parametrize(
    "options", ["-pix_fmt yuv420p10le", "-s 333x211 -pix_fmt yuv444p", "-pix_fmt gray"]
)
def test_other_depths_and_odd_sizes(options):
    ffmpeg(f"-i clip.mp4 -frames 4 {options} -c:v ffv1 other.mkv")
    study("--truth-size", "640x400", "--detector", "hog:min-height=40", source="other.mkv")
    assert result()["ap50"] > 0.5


def test_a_recipe_can_leave_frames_small_and_use_h265():
    recipe = AXIS.format("resolution", '["1/8"]') + "enlarge = false\n"
    recipe += AXIS.replace('"a"', '"b"').format("compression", "[25]") + 'codec = "h265"\n'
    Path("small.toml").write_text(recipe)
    study("--frames", 3)
    (small,), (coded,) = result()["axes"].values()
    assert (small["accuracy"], small["psnr"]) == (0, None)
    assert coded["coding"].startswith("H.265")
    assert coded["psnr"] > 35


def test_a_copied_recipe_is_the_built_in_one():
    copy = dsv("list", "--recipe", "quick").stdout
    Path("small.toml").write_bytes(b"\xef\xbb\xbf" + copy.replace("\n", "\r\n").encode())
    assert study("--print-lines").stdout == study("--print-lines", recipe="quick").stdout


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        (AXIS.format("noise", "[5, 25]"), "small.toml:4: axis a: sigma=5 is outside 0 to 1"),
        (AXIS.format("compression", "[30.5]"), "30.5"),
        (AXIS.format("compression", "[40, 30]"), "from mild to harsh"),
        (AXIS.format("brightness", "[0.5, 1.5]"), "two lists"),
        (AXIS.format("resolution", "[2]"), "up to 1"),
        (AXIS.format("resolution", '["1/0"]'), "expected a number"),
        (AXIS.format("blur", "[1]"), "choose from: compression"),
        (AXIS.format("noise", "[]"), "list of levels"),
        (AXIS.format("noise", "[0.1]") + "sed = 1", 'small.toml:5: there is no key "sed"'),
        (AXIS.format("noise", "[0.1]") * 2, "is taken"),
        (AXIS.format("noise", "{from = 0, to = 1, count = 99999999}"), "2 to 1000"),
        (AXIS.format("noise", "[" * 5000 + "]" * 5000), "small.toml:4"),
        ("format = 2\n", "format 1"),
        ("keep = 90\n", "from 0 to 1"),
        ("", "[[axis]]"),
        ("levels = [", "small.toml:1"),
    ],
    ids=range(16),
)
def test_a_wrong_recipe_names_the_line_and_the_cause(recipe, cause):
    Path("small.toml").write_text(recipe)
    assert cause in study(ok=False).stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--detector acf", "choose from: hog"),
        ("--detector hog:min-hight=64", "min-hight"),
        ("--detector hog:min-height=tall", "tall"),
        ("--detector hog:min-height=-3", "is outside"),
        ("--detector 'hog:min-height=64 ! filesink location=x'", "min-height"),
        ("--detector hog:interval=5", "--every"),
        ("--detector hog --detector hog", "name="),
        ("--every 0", "--every"),
        ("--aspect nan", "--aspect"),
        ("--frames 30:40", "none of the 16 frames"),
        ("--truth gt.txt --truth gt.txt", "one --truth for each source"),
        ("--truth clip.mp4", "not UTF-8 text"),
        ("--truth-size 100x100", "set truth-size"),
        ("--truth-min-height 900", "no person to find"),
    ],
)
def test_a_wrong_option_is_refused_before_any_work(words, cause):
    assert cause in study(*shlex.split(words), ok=False).stderr
    assert not list(Path("out").glob("store/*.txt"))


def test_a_wrong_source_names_the_cause():
    write_images("gap/%d.png", 1)
    Path("gap/7.png").unlink()
    Path("empty").mkdir()
    Path("cut.mp4").write_bytes(Path("clip.mp4").read_bytes()[:5000])
    for source, cause in (
        ("absent.avi", "there is no file or folder absent.avi"),
        ("gap", "gap/7.png is missing"),
        ("empty", "no JPEG or PNG"),
        ("gt.txt", "cannot decode"),
        ("cut.mp4", "cannot decode"),
    ):
        assert cause in study(source=source, ok=False).stderr


def test_a_password_is_not_repeated():
    done = study(source="rtsp://admin:hunter2@127.0.0.1:9/camera", ok=False)
    assert "rtsp://" in done.stderr
    assert "hunter2" not in done.stdout + done.stderr


@pytest.mark.usefixtures("one_level")
def test_labels_that_end_early_need_frames():
    write_rows("gt.txt", [row for row in read_rows("gt.txt") if row[0] <= 9])
    assert "--frames 9" in study(ok=False).stderr
    assert "Warning" not in study("--frames", 6).stdout


@pytest.mark.usefixtures("one_level")
def test_files_of_other_origin_are_not_replaced():
    labels = Path("gt.txt").read_text()
    Path("results.csv").write_text(labels)
    assert "its input" in study("--truth", "results.csv", "--force", out=".", ok=False).stderr
    assert "--force" in study(out=".", ok=False).stderr
    study("--truth", "absent.txt", ok=False)
    Path("out/table.tex").write_text("mine")
    assert "--force" in study(ok=False).stderr
    assert Path("results.csv").read_text() == labels


@pytest.mark.usefixtures("one_level")
def test_damaged_frames_are_named_and_not_skipped_over():
    ffmpeg("-i clip.mp4 -qp 20 -bf 0 coded.mp4")
    shown = "-v error -show_entries packet=pos,size -of csv=p=0 coded.mp4"
    size, position = map(int, run("ffprobe", *shown.split()).stdout.split()[5].split(",")[:2])
    content = bytearray(Path("coded.mp4").read_bytes())
    content[position + 4 : position + size] = bytes(size - 4)
    Path("coded.mp4").write_bytes(content)
    assert "--frames 5" in study(source="coded.mp4", ok=False).stderr
    study("--frames", 5, source="coded.mp4")

    Path("images").mkdir()
    ffmpeg("-i clip.mp4 images/%02d.jpg")
    Path("images/07.jpg").write_bytes(b"")
    assert "images/07.jpg" in study(source="images", ok=False).stderr


@pytest.mark.usefixtures("one_level")
def test_labels_that_go_by_the_images_numbers_need_an_offset():
    write_images("part/%04d.png", 11)
    write_rows("gt.txt", [[row[0] + 10, *row[1:]] for row in read_rows("gt.txt")])
    assert "--frame-offset -10" in study(source="part", ok=False).stderr
    study("--frame-offset", -10, source="part")
    assert result()["ap50"] > 0.7
