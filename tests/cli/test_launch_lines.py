"""The elements among stock ones, in gst-launch lines."""

import json
import os
import re
import shlex
import signal
import subprocess
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
from conftest import FOOTAGE, dsv, ffmpeg, launch, load, read_rows, run, write_rotated, write_rows

pytestmark = pytest.mark.usefixtures("clip")

SOURCE = "filesrc location=clip.mp4 ! decodebin"
DETECT = "dsvdetect min-height=64"
SCORE = "dsvscore truth=gt.txt location=score.json"


def score(line):
    launch(f"{line} ! fakesink")
    return load("score.json")


def refusal(line):
    return launch(f"{line} ! fakesink", ok=False).stderr


@pytest.fixture
def plain():
    found = score(f"{SOURCE} ! {DETECT} ! {SCORE}")
    assert (found["frames"], found["complete"]) == (16, True)
    assert found["ap50"] > 0.7
    return found


def test_the_clip_shows_a_shift_of_one_frame(plain):
    write_rows("gt.txt", [[row[0] % 16 + 1, *row[1:]] for row in read_rows("gt.txt")])
    assert score(f"{SOURCE} ! {DETECT} ! {SCORE}")["ap50"] < plain["ap50"] / 5


def test_behind_stock_scaling_and_coding_with_no_dsvtruth(plain):
    damage = (
        "videoconvert ! videoscale ! video/x-raw,width=320,height=200 "
        "! x264enc pass=quant quantizer=20 threads=1 ! avdec_h264 ! dsvdetect min-height=32"
    )
    alone = score(f"{SOURCE} ! {damage} ! {SCORE}")
    assert alone["ap50"] == pytest.approx(plain["ap50"], abs=0.1)
    marked = f"{SOURCE} ! dsvtruth location=gt.txt ! {damage} ! dsvscore location=score.json"
    assert score(marked) == alone


def test_an_image_sequence_scores_as_the_video_does(plain):
    launch(f"{SOURCE} ! dsvrgb ! pngenc ! multifilesink location=%02d.png")
    # With no frame rate in the caps, all frames have one timestamp.
    for images in ("caps=image/png ! pngdec", "! decodebin"):
        assert score(f"multifilesrc location=%02d.png {images} ! {DETECT} ! {SCORE}") == plain


@pytest.mark.parametrize(
    ("between", "named"),
    [
        ("videoflip video-direction=horiz", "videoflip0"),
        ("videoflip name=upright video-direction=90r", "upright (videoflip)"),
        ("videocrop left=40", "videocrop0"),
        ("videocrop left=64 top=40 ! videoscale ! video/x-raw,width=640,height=400", "videocrop0"),
        ("videobox left=-20 right=20", "videobox0"),
        ("aspectratiocrop aspect-ratio=1/1", "videocrop"),
        ("videoscale ! video/x-raw,width=640,height=640,pixel-aspect-ratio=1/1", "borders"),
        ("videoflip video-direction=vert ! x264enc ! avdec_h264", "videoflip0"),
        ("compositor", "compositor0"),
    ],
)
def test_a_moved_picture_is_refused_by_name(between, named):
    labelled = "dsvtruth location=gt.txt"
    for line in (
        f"{SOURCE} ! {between} ! {DETECT} ! {SCORE}",
        f"{SOURCE} ! {labelled} ! {between} ! {DETECT} ! dsvscore location=score.json",
        f"{SOURCE} ! {between} ! {DETECT} ! dsvexport location=score.json",
    ):
        if named == "compositor0" and labelled in line:
            line += " truth=gt.txt"
        assert named in refusal(line)
        assert not Path("score.json").exists()


def test_moving_the_picture_after_the_detector_or_not_at_all_is_harmless(plain):
    moves = "videoflip video-direction=90r ! videocrop left=30 ! videoscale ! video/x-raw,width=64"
    assert score(f"{SOURCE} ! {DETECT} ! {moves} ! {SCORE}") == plain
    assert score(f"{SOURCE} ! videoflip ! videocrop ! queue ! {DETECT} ! {SCORE}") == plain


def test_a_user_can_vouch_for_an_element(plain):
    flips = "videoflip video-direction=horiz ! videoflip video-direction=horiz"
    assert score(f"{SOURCE} ! {flips} ! {DETECT} ! {SCORE} trust=videoflip") == plain


@pytest.mark.parametrize(
    ("between", "named"),
    [
        ("videorate ! video/x-raw,framerate=5/1", "videorate0"),
        ("queue leaky=downstream", "queue0"),
        ("identity drop-probability=0.01", "identity0"),
    ],
)
def test_frames_lost_before_they_are_numbered_are_refused(between, named):
    message = refusal(f"{SOURCE} ! {between} ! {DETECT} ! {SCORE}")
    assert named in message
    assert "Put dsvtruth before it" in message


def test_frames_lost_or_repeated_after_dsvtruth_keep_their_labels(plain):
    line = f"{SOURCE} ! dsvtruth ! videorate ! video/x-raw,framerate=%s ! {DETECT} ! {SCORE}"
    assert score(line % "30/1") == plain
    halved = score(line % "5/1")
    assert halved["frames"] + halved["dropped"] == 16
    assert halved["dropped"] >= 7
    assert halved["ap50"] > 0.7


def test_a_late_sink_on_another_branch_drops_none_of_our_frames(plain):
    late = "identity sleep-time=30000 ! fakesink sync=true qos=true ts-offset=-1000000000"
    line = f"{SOURCE} ! videoconvert ! video/x-raw,format=NV12 ! tee name=t"
    queue = "queue max-size-buffers=1"
    assert score(f"{line} ! {queue} ! {late} t. ! {queue} ! {DETECT} ! {SCORE}") == plain


def test_lost_boxes_are_an_error_and_not_a_score_of_zero():
    assert "drops the meta" in refusal(f"{SOURCE} ! {DETECT} ! gdppay ! gdpdepay ! {SCORE}")


def test_a_scaled_copy_needs_truth_size(plain):
    ffmpeg("-i clip.mp4 -s 320x200 -qp 0 half.mp4")
    line = f"filesrc location=half.mp4 ! decodebin ! dsvdetect min-height=32 ! {SCORE}"
    assert "truth-size" in refusal(line)
    assert score(f"{line} truth-size=640x400")["ap50"] == pytest.approx(plain["ap50"], abs=0.1)


def test_labels_from_frame_zero_need_frame_offset(plain):
    write_rows("gt.txt", [[row[0] - 1, *row[1:]] for row in read_rows("gt.txt")])
    assert "frame-offset" in refusal(f"{SOURCE} ! {DETECT} ! {SCORE}")
    assert score(f"{SOURCE} ! {DETECT} ! {SCORE} frame-offset=1") == plain


def test_small_people_name_min_height():
    assert "min-height" in score(f"{SOURCE} ! dsvdetect ! {SCORE}")["warning"]


@pytest.mark.parametrize(
    ("element", "cause"),
    [
        ("dsvnoise sigma=25", "share of full scale"),
        ("dsvbrightness gain=-1", "gain=-1 is outside"),
        ("dsvcompress qp=70", "0 to 69"),
        ("dsvselect every=0", "every=0"),
        ("dsvselect frames=9:3", "A:B"),
        ("dsvdetect detector=yolo", "choose from: hog"),
        ("dsvscore truth=absent.txt", "absent.txt: No such file"),
        ("dsvscore truth-size=big", "1920x1080"),
        ("dsvscore location=absent/score.json", "No such file"),
        ("dsvexport", "set location"),
        ("dsvexport location=a format=csv", "mot, coco, jsonl"),
        ("dsvscore truth=gt.txt location=./gt.txt", "would replace the truth"),
        ("dsvexport location=gt.txt ! dsvscore truth=gt.txt", "would replace the truth"),
        ("dsvtruth location=gt.txt ! dsvexport location=gt.txt", "would replace the location"),
        ("dsvscore location=clip.mp4", "would replace the location of filesrc0"),
    ],
)
def test_bad_settings_stop_the_line_and_touch_nothing(clip, element, cause):
    before = {path: path.read_bytes() for path in clip.iterdir()}
    assert cause in refusal(f"{SOURCE} ! {element}")
    assert {path: path.read_bytes() for path in clip.iterdir()} == before


def test_exports_agree_with_each_other_and_with_the_score(plain):
    exports = " ! ".join(f"dsvexport format={f} location=o.{f}" for f in ("mot", "coco", "jsonl"))
    launch(f"{SOURCE} ! {DETECT} ! {exports} ! fakesink")
    rows = [[row[0], *row[2:7]] for row in read_rows("o.mot")]
    assert [[box["image_id"], *box["bbox"], box["score"]] for box in load("o.coco")] == rows
    frames = [json.loads(line) for line in Path("o.jsonl").read_text().splitlines()]
    assert [[f["frame"], *b["bbox"], b["score"]] for f in frames for b in f["boxes"]] == rows
    scored = dsv("score", "--truth", "gt.txt", "--detections", "o.mot", "--json")
    assert json.loads(scored.stdout) == plain


def test_ctrl_c_leaves_a_whole_file_that_says_it_is_incomplete():
    slow = "identity sleep-time=300000 ! filesink location=seen buffer-mode=unbuffered"
    line = ["gst-launch-1.0", "-q", *shlex.split(f"{SOURCE} ! {DETECT} ! {SCORE} ! {slow}")]
    with subprocess.Popen(line) as process:
        while process.poll() is None and not (
            Path("seen").exists() and Path("seen").stat().st_size
        ):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
    found = load("score.json")
    assert (found["complete"], found["dropped"]) == (False, 0)
    assert f"frame {found['frames']} of the 16" in found["warning"]


def compress_footage(qp, frames):
    footage = shlex.quote(str(FOOTAGE))
    launch(
        f"filesrc location={footage} ! decodebin ! dsvselect frames={frames} stop-after=true "
        f"! dsvtruth keep-frame=true ! dsvcompress qp={qp} ! dsvscore location=score.json "
        "! filesink location=ours.yuv"
    )
    ffmpeg(
        f"-i {footage} -frames {frames} -c:v libx264 -threads 1 -qp {qp} "
        "-x264-params ipratio=1:pbratio=1 theirs.h264"
    )
    ffmpeg("-i theirs.h264 -f rawvideo theirs.yuv")
    run("cmp", "ours.yuv", "theirs.yuv")
    for raw in ("ours.yuv", "theirs.yuv"):
        Path(raw).unlink()
    return load("score.json")


@pytest.mark.parametrize(("qp", "psnr"), [(10, 51.0), (40, 30.7), (65, 20.0)])
def test_compression_gives_the_pixels_of_ffmpeg(qp, psnr):
    found = compress_footage(qp, 100)
    assert round(found["psnr"], 1) == psnr
    assert found["kbps"] == pytest.approx(Path("theirs.h264").stat().st_size * 8 / 1e4, abs=1)


def test_compression_puts_key_frames_where_ffmpeg_does():
    compress_footage(55, 270)


def test_the_study_reduces_without_aliasing_or_shifting():
    lines = dsv(*"run clip.mp4 --truth gt.txt --out out --print-lines".split()).stdout.splitlines()
    line = lines[lines.index("# clip, res 0.125, hog") + 1]
    scaling = line[line.index("videoscale") : line.index("! dsvdetect")]
    picture = np.random.default_rng(1).normal(100, 32, (400, 640)).clip(0, 255).astype(np.uint8)
    picture[160:240, 320:400] = 255
    cv2.imwrite("in.png", picture)
    launch(
        f"filesrc location=in.png ! pngdec ! dsvrgb ! {scaling} ! pngenc ! filesink location=o.png"
    )
    scaled = cv2.imread("o.png", cv2.IMREAD_GRAYSCALE)
    assert scaled[:, :300].std() < 32 / 8
    assert np.argwhere(scaled > 178).mean(axis=0) == pytest.approx([199.5, 359.5], abs=0.3)


@pytest.mark.parametrize("name", ["copy.ts", "copy.flv", "copy.mkv", "copy.h264", "copy.mov"])
def test_containers_whose_clocks_start_anywhere(name):
    ffmpeg("-i clip.mp4 -qp 15 -bf 2 coded.mp4")
    ffmpeg(f"-i coded.mp4 -c copy -output_ts_offset 3 {name}")
    line = f"filesrc location=%s ! decodebin ! {DETECT} ! {SCORE}"
    assert score(line % name) == score(line % "coded.mp4")


def test_a_rotation_tag_has_to_be_followed_or_vouched_for(plain):
    write_rotated("turned.mp4")
    source = "filesrc location=turned.mp4 ! decodebin"
    assert "video-direction=auto" in refusal(f"{source} ! {DETECT} ! {SCORE} truth-size=640x400")
    assert score(f"{source} ! videoflip video-direction=auto ! {DETECT} ! {SCORE}") == plain


@pytest.mark.parametrize("caps", ["image/jpeg", "image/jpeg,framerate=10/1"])
def test_a_frame_that_cannot_be_decoded_shifts_no_label(caps):
    ffmpeg("-i clip.mp4 -q 2 %02d.jpg")
    Path("03.jpg").write_bytes(Path("03.jpg").read_bytes()[:200] + b"\xff\xd9")
    line = f"multifilesrc location=%02d.jpg index=1 caps={caps} ! jpegdec ! {DETECT} ! {SCORE}"
    assert "after frame 2 were lost in decoding" in refusal(line)


def test_a_gap_in_the_recording_is_counted_across_and_pointed_out(plain):
    ffmpeg("-i clip.mp4 -vf \"setpts='PTS+gte(N,5)/TB'\" -vsync 0 -qp 0 gap.mkv")
    found = score(f"filesrc location=gap.mkv ! decodebin ! {DETECT} ! {SCORE}")
    assert "skip 10 frames after frame 5" in found.pop("warning")
    assert found == plain
    printed = dsv(
        *"run gap.mkv --truth gt.txt --frames 7 --recipe small.toml --out o".split()
    ).stdout
    assert "skip 10 frames after frame 5" in printed


def test_a_looping_source_is_refused():
    ffmpeg("-i clip.mp4 -frames 2 %d.jpg")
    source = "multifilesrc location=%d.jpg index=1 start-index=1 loop=true num-buffers=6 ! jpegdec"
    assert "loop=true" in refusal(f"{source} ! {DETECT} ! {SCORE}")


def test_the_size_may_change_in_mid_stream():
    ffmpeg("-i clip.mp4 -q 2 -s 960x600 %02d.jpg")
    ffmpeg("-i clip.mp4 -q 2 -frames 4 %02d.jpg")
    source = "multifilesrc location=%02d.jpg index=1 caps=image/jpeg,framerate=10/1 ! jpegdec"
    # The pause lets the source reach the new size before the first frame is marked.
    delay = "queue ! identity sleep-time=100000"
    line = f"{source} ! videoconvert ! {delay} ! dsvtruth ! dsvcompress qp=10 ! {DETECT} ! {SCORE}"
    assert score(line)["ap50"] > 0.7


def test_labels_that_hardly_match_are_pointed_out():
    ffmpeg("-i clip.mp4 -s 800x500 -qp 0 larger.mp4")
    found = score(f"filesrc location=larger.mp4 ! decodebin ! {DETECT} ! {SCORE}")
    assert "truth-size" in found["warning"]


def test_an_export_with_no_detector_before_it_keeps_the_old_file():
    Path("boxes.txt").write_text("earlier")
    done = launch(f"{SOURCE} ! dsvexport location=boxes.txt ! fakesink")
    assert "no detector" in done.stdout + done.stderr
    assert Path("boxes.txt").read_text() == "earlier"


def test_no_object_outlives_the_pipeline():
    line = (
        f"{SOURCE} ! dsvselect frames=6 stop-after=true ! dsvtruth keep-frame=true ! tee "
        f"! dsvcompress qp=30 ! dsvrgb ! dsvnoise sigma=0.01 ! dsvbrightness gain=0.9 ! {DETECT} "
        f"! dsvexport location=boxes.txt ! {SCORE} ! fakesink"
    )
    traced = {**os.environ, "GST_TRACERS": "leaks", "GST_DEBUG": "GST_TRACER:7"}
    log = launch(line, env=traced).stderr
    assert "object-alive.class" in log
    assert not re.findall(r"object-alive, type-name=\(string\)(\w+)", log)
