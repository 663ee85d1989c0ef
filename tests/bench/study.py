"""`dsv run` against the same study scripted with ffmpeg, numpy and OpenCV.

The recipe is dsurvd, with hog:min-height=64 on every 5th of 100 PETS frames. The peer is written
to be quick: it decodes the source once and distorts only the frames that it examines.
"""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Frames = list[NDArray[np.uint8]]
Boxes = NDArray[np.float64]

FOOTAGE = os.environ["DSV_FOOTAGE"]
LABELS = Path(__file__).resolve().parents[2] / "pipelines/demo-labels/model-labelled.txt"
WIDTH, HEIGHT, FRAMES, EVERY = 768, 576, 100, 5
ENLARGEMENT = 96 / 64
FFMPEG = ["ffmpeg", "-nostdin", "-v", "error", "-threads", "1"]


def shared_area(box: Boxes, others: Boxes) -> Boxes:
    ends = np.minimum(box[:2] + box[2:4], others[:, :2] + others[:, 2:4])
    return np.asarray((ends - np.maximum(box[:2], others[:, :2])).clip(0).prod(axis=1))


class Peer:
    def __init__(self) -> None:
        cv2.setNumThreads(1)
        self.hog = cv2.HOGDescriptor()
        self.hog.setSVMDetector(cv2.HOGDescriptor_getDefaultPeopleDetector())
        self.labels = np.loadtxt(LABELS, delimiter=",")
        self.x264_seconds = 0.0
        self.measuring_seconds = 0.0

    @staticmethod
    def decode(source: str, stream: bytes | None = None) -> Frames:
        pick = [
            "-vf",
            f"select=not(mod(n\\,{EVERY}))",
            "-vsync",
            "0",
            "-frames",
            str(FRAMES // EVERY),
        ]
        words = [*FFMPEG, "-i", source, *pick, "-f", "rawvideo", "-pix_fmt", "bgr24", "-"]
        raw = subprocess.run(words, input=stream, capture_output=True, check=True).stdout
        return list(np.frombuffer(raw, np.uint8).reshape(-1, HEIGHT, WIDTH, 3))

    def encode(self, qp: int) -> bytes:
        def timed(codec: str) -> tuple[float, bytes]:
            words = [*FFMPEG, "-i", FOOTAGE, "-frames", str(FRAMES), *codec.split(), "-"]
            began = time.monotonic()
            stream = subprocess.run(words, capture_output=True, check=True).stdout
            return time.monotonic() - began, stream

        seconds, stream = timed(
            f"-c:v libx264 -threads 1 -qp {qp} -x264-params ipratio=1:pbratio=1 -f h264"
        )
        # Starting ffmpeg and decoding are not x264's time.
        overhead, _ = timed("-f null")
        self.x264_seconds += seconds - overhead
        self.measuring_seconds += overhead
        return stream

    def conditions(self) -> Iterator[Frames]:
        clean = self.decode(FOOTAGE)
        yield clean
        for qp in (10, *range(20, 70, 5)):
            yield self.decode("pipe:", self.encode(qp))
        for share in (*(n / 8 for n in range(7, 0, -1)), 1 / 10, 1 / 12, 1 / 16, 1 / 32):
            size = (2 * round(WIDTH * share / 2), 2 * round(HEIGHT * share / 2))
            small = [cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in clean]
            yield [cv2.resize(frame, (WIDTH, HEIGHT)) for frame in small]
        noise = np.empty((HEIGHT, WIDTH, 3), np.int16)
        for sigma in np.geomspace(0.005, 0.5, 20):
            spread = (255 * sigma,) * 3
            yield [cv2.add(f, cv2.randn(noise, (0, 0, 0), spread), dtype=cv2.CV_8U) for f in clean]
        for gain in (0.8, 0.6, 0.4, 0.2, 1.2, 1.4, 1.6, 1.8, 2.0, 2.2):
            yield [cv2.convertScaleAbs(frame, alpha=gain) for frame in clean]

    def detect(self, frame: NDArray[np.uint8]) -> Iterator[Boxes]:
        enlarged = cv2.resize(frame, None, fx=ENLARGEMENT, fy=ENLARGEMENT)
        windows, scores = self.hog.detectMultiScale(enlarged, -0.5, (8, 8), (0, 0), 1.05, 0)
        x, y, w, h = np.reshape(windows, (-1, 4)).T / ENLARGEMENT
        width = 0.41 * 0.75 * h
        boxes = np.column_stack([x + (w - width) / 2, y + h / 8, width, 0.75 * h, np.ravel(scores)])
        boxes = boxes[np.argsort(-boxes[:, 4])]
        while len(boxes):
            yield boxes[0]
            areas = boxes[:, 2] * boxes[:, 3]
            boxes = boxes[shared_area(boxes[0], boxes) <= 0.65 * np.minimum(areas[0], areas)]

    def accuracy(self, frames: Frames) -> float:
        verdicts: list[tuple[float, bool]] = []
        people = 0
        for index, frame in enumerate(frames):
            rows = self.labels[self.labels[:, 0] == 1 + EVERY * index]
            free, ignored = rows[rows[:, 6] != 0, 2:6], rows[rows[:, 6] == 0, 2:6]
            people += len(free)
            for box in self.detect(frame):
                area, shared = box[2] * box[3], shared_area(box, free)
                overlaps = shared / (area + free[:, 2] * free[:, 3] - shared)
                if (overlaps >= 0.5).any():
                    free = np.delete(free, overlaps.argmax(), axis=0)
                    verdicts.append((box[4], True))
                elif not (shared_area(box, ignored) >= area / 2).any():
                    verdicts.append((box[4], False))
        hits = np.array([hit for _, hit in sorted(verdicts, reverse=True)], dtype=bool)
        fppi = np.cumsum(~hits) / len(frames)
        rates = [1 - hits[fppi <= point].sum() / people for point in np.logspace(-2, 0, 9)]
        return float(1 - np.exp(np.log(np.maximum(rates, 1e-10)).mean()))

    def study(self) -> list[float]:
        return [self.accuracy(frames) for frames in self.conditions()]


def our_study(jobs: int) -> list[float]:
    with tempfile.TemporaryDirectory() as out:
        options = f"--frames {FRAMES} --every {EVERY} --detector hog:min-height=64 --jobs {jobs}"
        words = [os.environ["DSV_COMMAND"], "run", FOOTAGE, "--truth", str(LABELS), "--out", out]
        subprocess.run([*words, *options.split()], capture_output=True, check=True)
        record = json.loads(Path(out, "results.json").read_text())["results"][0]
    cells = [cell for axis in record["axes"].values() for cell in axis]
    return [record["accuracy"], *(cell["accuracy"] for cell in cells)]


def timed_on(cores: int, study: Callable[[], list[float]]) -> tuple[float, list[float]]:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    began = time.monotonic()
    accuracies = study()
    seconds = time.monotonic() - began
    os.sched_setaffinity(0, allowed)
    return seconds, accuracies


def verdict(ratio: float, target: float) -> str:
    return f"{ratio:.2f}x, target {target}x {'met' if ratio >= target else 'MISSED'}"


def main() -> None:
    one_core, ours = timed_on(1, lambda: our_study(1))
    two_cores, _ = timed_on(2, lambda: our_study(2))
    peer = Peer()
    scripted, theirs = timed_on(1, peer.study)
    scripted -= peer.measuring_seconds
    x264 = peer.x264_seconds
    print(f"one core: dsv {one_core:.1f} s, script {scripted:.1f} s")
    print(f"  {verdict(scripted / one_core, 4)}")
    print(f"  {(scripted - x264) / (one_core - x264):.2f}x without x264's {x264:.1f} s")
    print(f"two cores: dsv {two_cores:.1f} s: a further {verdict(one_core / two_cores, 1.8)}")
    gap = np.abs(np.subtract(ours, theirs)).mean()
    print(f"reference accuracy: dsv {ours[0]:.3f}, script {theirs[0]:.3f}")
    print(f"the {len(ours)} accuracies differ by {gap:.3f} on average")


if __name__ == "__main__":
    main()
