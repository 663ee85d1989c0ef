"""Models, programs and launch fragments in a study."""

import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import (
    DSV,
    FOOTAGE,
    ROOT,
    accuracies,
    cells,
    launch,
    load,
    public_data,
    published_model,
    read_rows,
    result,
    run,
    study,
    study_words,
)

pytestmark = pytest.mark.usefixtures("clip")

GRAPHS = ROOT / "tests/cli/graphs"
CASCADE = Path("/usr/share/opencv4/haarcascades/haarcascade_fullbody.xml")

# It answers with the labels, after running the statement in its first argument.
ORACLE = """
import json, os, signal, subprocess, sys, time
rows = [[float(field) for field in line.split(",")] for line in open("gt.txt")]
for head in map(json.loads, sys.stdin.buffer):
    pixels = sys.stdin.buffer.read(head["bytes"])
    frame = head["frame"]
    boxes = [{"bbox": row[2:6], "score": row[1]} for row in rows if row[0] == frame]
    print("looking at", frame, file=sys.stderr)
    exec(sys.argv[1])
    print(json.dumps({"frame": frame, "boxes": boxes}))
"""
STALL = (
    "child = subprocess.Popen(['sleep', '200']); "
    "print(os.getpid(), child.pid, file=open('pids', 'w'), flush=True); time.sleep(200)"
)


@pytest.fixture(autouse=True)
def _files(clip):
    Path("oracle.py").write_text(ORACLE)
    Path("one.toml").write_text('[[axis]]\nname="bv"\ndistortion="brightness"\nlevels=[0.8]')


def oracle(statement="pass"):
    return f'{sys.executable} -S oracle.py "{statement}"'


def short_study(*specs, more=(), **options):
    words = [word for spec in specs for word in ("--detector", spec)]
    return study(*words, "--frames", 3, *more, recipe="one.toml", **options)


def reused(*specs):
    return int(short_study(*specs).stderr.split()[2])


def stored_boxes(index=0):
    return read_rows(f"out/store/{result(index=index)['reference']['boxes']}.txt")


def program_line(command, *more):
    quoted = command.replace('"', '\\"')
    words = ["gst-launch-1.0", "--no-fault", "videotestsrc", "num-buffers=3", "!", "dsvdetect"]
    return [*words, "detector=exec", f'command="{quoted}"', *more, "!", "fakesink"]


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


def stalled_pids():
    wait_until(lambda: Path("pids").exists() and Path("pids").read_text().endswith("\n"))
    return Path("pids").read_text().split()


def all_ended(pids):
    states = run("ps", "-o", "state=", "-p", ",".join(pids), ok=None).stdout.split()
    return set(states) <= {"Z"}


def test_a_cell_is_keyed_by_its_models_content_and_not_its_path():
    shutil.copy(GRAPHS / "yolov8.onnx", "a.onnx")
    shutil.copy(GRAPHS / "yolov8.onnx", "b c.onnx")
    assert reused("onnx:model=a.onnx") == 0
    model = result()["files"][0]
    assert model["sha256"] == run("sha256sum", model["path"]).stdout.split()[0]
    assert (model["role"], Path(model["path"]).name) == ("model", "a.onnx")
    assert result()["runtimes"][0].startswith(("OpenCV", "ONNX Runtime"))
    assert reused("onnx:model=b c.onnx,copies=1") == 2
    assert reused("onnx:model=a.onnx,mean=1,2,3,std=4") == 0
    shutil.copy(GRAPHS / "yolov5.onnx", "a.onnx")
    assert reused("onnx:model=a.onnx") == 0


def test_a_study_never_writes_over_a_model():
    Path("out").mkdir()
    shutil.copy(GRAPHS / "yolov8.onnx", "out/table.tex")
    said = short_study("onnx:model=out/table.tex", more=["--force"], ok=False).stderr
    assert "would write over" in said
    assert Path("out/table.tex").read_bytes() == (GRAPHS / "yolov8.onnx").read_bytes()


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("onnx", "needs model="),
        ("onnx:model=none.onnx", "none.onnx: No such file"),
        ("onnx:model=gt.txt", "gt.txt: it is cut short, or is not an ONNX"),
        ("hog:model=gt.txt", "takes no model"),
        ("hog:mean=3", "not a network"),
        ("hog:copies=0", "copies is"),
        ("exec:name=mine", "needs a command"),
        ("exec:./none --fast", 'no program "./none"'),
        ("exec:sh -c 'x", "quotes"),
        ("pipeline:nonesuch location=rtsp://me:secret@camera", 'no element "nonesuch"'),
    ],
)
def test_a_wrong_spec_is_refused_before_any_cell_runs(spec, cause):
    said = short_study(spec, ok=False).stderr
    assert cause in said
    assert "cells" not in said
    assert "secret" not in said


def test_neither_the_command_nor_the_plugin_links_a_slow_library():
    linked = run("ldd", DSV, Path(DSV).parents[2] / "plugins/libgstdsv.so").stdout
    assert "libgstreamer" in linked
    assert not [name for name in ("opencv", "onnx", "curl") if name in linked]


@pytest.mark.parametrize(("name", "accuracy"), [("yolox-nano", 0.68), ("yolo-fastest", 0.68)])
def test_the_published_networks_on_pets(name, accuracy):
    published_model(name)
    truth = public_data("PETS09-S2L1/gt/gt.txt")
    launch(
        f"filesrc location={FOOTAGE} ! decodebin ! dsvselect every=20 ! dsvdetect detector={name} "
        f"threads=1 ! dsvscore truth={truth} aspect=0.41 threshold=0 location=s.json ! fakesink"
    )
    assert load("s.json")["accuracy"] >= accuracy
    assert load("s.json")["fppi"] > 1


def test_a_program_gets_the_right_frames_and_its_script_is_in_the_key():
    spec = f"exec:name=mine,{oracle()} http://me:secret@server"
    short_study(spec, more=["--every", 2])
    assert (result()["method"], accuracies(result())) == ("mine", pytest.approx([1, 1]))
    assert not [path for path in Path("out").rglob("*.*") if b"secret" in path.read_bytes()]
    run("bash", "-c", result()["reference"]["launch"])
    assert (load("score.json")["frames"], load("score.json")["recall"]) == (2, 1)

    assert reused(spec) == 0
    assert reused(spec.replace("name=mine", "timeout=99, copies=2")) == 2
    Path("oracle.py").write_text(ORACLE + "\n")
    assert reused(spec) == 0


def test_the_python_example_sees_rgb_rows():
    picture = np.full((21, 33), 40, np.uint8)
    picture[5:12, 9:30] = 0
    picture.tofile("picture.gray")
    command = f"{sys.executable} {ROOT / 'pipelines/examples/detect.py'}"
    launch(
        "filesrc location=picture.gray ! rawvideoparse format=gray8 width=33 height=21 "
        f"plane-strides=<33> frame-size=693 ! dsvdetect detector=exec 'command={command}' "
        "! dsvexport location=boxes.txt ! fakesink"
    )
    assert [row[2:6] for row in read_rows("boxes.txt")] == [[9, 5, 21, 7]]

    words = program_line(oracle("assert pixels == bytes([255, 0, 0]) * 320 * 240"))
    run(*words[:4], "pattern=red", "!", "video/x-raw,format=BGRx", *words[4:])


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("frame == 2 and sys.exit(3)", "ended with status 3"),
        ("os.kill(os.getpid(), signal.SIGTERM)", "crashed: Terminated"),
        ("os.close(0)", "on frame 2"),
        ("print('Loading')", "printed `Loading`, but it is not JSON"),
        ("print('x' * (17 << 20))", "limit of 16 MB"),
        ("print(json.dumps(dict(frame=frame, boxes=[])))", "on frame"),
        ("frame = 7", "another frame"),
        ("boxes = [[1, 2, 3, 4, 5]]", "is not like"),
        ("boxes[0]['bbox'][2] = -1", "negative"),
        ("boxes[0]['score'] = 1e99", "too large"),
        ("boxes[0]['score'] = float('nan')", "not JSON"),
    ],
)
def test_a_program_that_misbehaves_is_an_error_with_its_stderr(statement, cause):
    said = run(*program_line(oracle(statement)), ok=False).stderr
    assert cause in said
    assert "looking at" in said


def test_a_program_that_reads_nothing_raises_no_sigpipe():
    assert "ended with status 0" in run(*program_line("true"), ok=False).stderr


def test_a_program_may_say_much_on_stderr():
    run(*program_line(oracle("sys.stderr.write('x' * 999999)")))


def test_a_stalled_program_fails_only_its_own_cells():
    said = short_study(f"exec:timeout=0.7,{oracle(STALL)}", "hog", ok=False).stderr
    assert "hung: no answer for 0.7 s" in said
    assert all("looking at 1" in cell["error"] for cell in cells(result()))
    assert result(index=1)["complete"]
    wait_until(lambda: all_ended(stalled_pids()))


@pytest.mark.parametrize("host", ["study", "line"])
def test_a_program_and_its_children_end_with_the_host(host):
    words, number = program_line(oracle(STALL)), signal.SIGINT
    if host == "study":
        spec = f"exec:timeout 200 {oracle(STALL)}"
        words, number = [DSV, *study_words("--detector", spec)], signal.SIGKILL
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        pids = stalled_pids()
        assert not all_ended(pids)
        process.send_signal(number)
        wait_until(lambda: all_ended(pids))


def test_copies_are_limited_and_other_methods_use_the_cores():
    # Each copy holds a lock while it lives. The first goes on only once hog has finished.
    Path("oracle.py").write_text(
        "import fcntl, glob, time\n"
        "lock = open('lock', 'w')\n"
        "fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)\n"
        "while len(glob.glob('out/store/*.txt')) < 2: time.sleep(0.01)\n" + ORACLE
    )
    short_study(f"exec:{oracle()}", "hog", more=["--jobs", 2, "--timeout", 30])

    meet = "open(f'met{os.getpid()}', 'w'); [time.sleep(0.01) for _ in iter(all_here, True)]"
    Path("oracle.py").write_text(
        "import glob\nall_here = lambda: len(glob.glob('met*')) == 2\n" + ORACLE
    )
    short_study(f"exec:copies=2,{oracle(meet)}", more=["--jobs", 2, "--timeout", 30])


def test_a_fragment_with_dsvdetect_is_that_detector():
    short_study("hog:min-height=80", "pipeline:queue  ! dsvdetect min-height=80 threads=1")
    assert stored_boxes(1) == stored_boxes(0) != []
    assert result(index=1)["method"] == "pipeline"


def test_a_stock_detector_behind_a_scaler():
    if not CASCADE.exists() or run("gst-inspect-1.0", "facedetect", ok=None).returncode != 0:
        pytest.skip("gstreamer1.0-opencv or opencv-data is not installed")
    shutil.copy(CASCADE, "body.xml")
    detector = "facedetect display=false profile=body.xml min-neighbors=2 scale-factor=1.15"
    fragment = f"videoscale ! video/x-raw,width=800,height=500 ! {detector}"
    printed = short_study(
        f"pipeline:name=bodies,label=face,{fragment}",
        f"pipeline:name=unlabelled,{detector} min-size-height=80",
        more=["--aspect", 0.41],
    ).stdout
    recall = result()["recall"]
    assert recall > 0.2
    assert "set label=face" in printed
    assert Path.cwd() / "body.xml" in [Path(file["path"]) for file in result()["files"]]
    run("bash", "-c", result()["reference"]["launch"])
    assert load("score.json")["recall"] == recall


def test_a_fragment_that_moves_or_loses_frames_fails_by_itself():
    short_study(
        "pipeline:name=boxed,videoscale ! video/x-raw,width=300,height=300,pixel-aspect-ratio=1/1",
        "pipeline:name=flipped,videoflip video-direction=horiz",
        "pipeline:name=trusted,trust=videoflip,videoflip video-direction=horiz",
        "pipeline:name=lossy,dsvselect every=2",
        ok=False,
    )
    boxed, flipped, trusted, lossy = load("out/results.json")["results"]
    assert "adds borders" in boxed["reference"]["error"]
    assert "can move the picture" in flipped["reference"]["error"]
    assert "no region arrived on any frame" in trusted["warnings"]
    assert "drops or repeats frames" in lossy["reference"]["error"]


def test_a_file_that_a_command_names_may_not_change_during_the_study():
    Path("weights").write_text("1")
    spec = "exec:" + oracle("open('weights', 'a').write('1')") + " weights"
    said = study("--detector", spec, "--frames", "1", recipe="one.toml", ok=False).stderr
    assert "weights changed during the study" in said


def test_a_folder_that_a_command_names_is_in_the_key():
    Path("checkpoint").mkdir()
    for weights, reused in (("1", 0), ("1", 2), ("2", 0)):
        Path("checkpoint/weights").write_text(weights)
        done = study(
            "--detector", f"exec:{oracle()} checkpoint", "--frames", "1", recipe="one.toml"
        )
        assert f"{reused} of them done already" in done.stderr


def test_what_the_examples_imports_print_is_no_answer():
    example = (ROOT / "pipelines/examples/detect.py").read_text()
    Path("noisy.py").write_text(
        example.replace("import numpy", "os.write(1, b'loading\\n')\nimport numpy")
    )
    study("--detector", f"exec:{sys.executable} noisy.py", "--frames", "1", recipe="one.toml")
