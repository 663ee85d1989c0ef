"""`bytetrack` against the ByteTrack of the `trackers` package, on the same boxes.

The boxes are yolox-nano's on the whole of PETS, and `dsv score` scores both. The peer runs with
its defaults and with the footage's frame rate, and the better of the two counts.
"""

import importlib
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

LABELS = Path(os.environ["DSV_DATA"]) / "PETS09-S2L1/gt/gt.txt"
FRAMES, FRAME_RATE, PEERS_DEFAULT_RATE = 795, 10, 30
LEAST_HOTA = 0.5
SKIPPED = 77


def run_ours(detections: Path, tracks: Path) -> None:
    line = [
        ["filesrc", f"location={os.environ['DSV_FOOTAGE']}"],
        ["decodebin"],
        ["dsvdetect", "detector=yolox-nano"],
        ["dsvexport", f"location={detections}"],
        ["dsvtrack", "tracker=bytetrack"],
        ["dsvexport", f"location={tracks}"],
    ]
    words = [word for element in line for word in [*element, "!"]]
    subprocess.run(["gst-launch-1.0", "-q", *words, "fakesink"], check=True)


def run_peer(detections: Path, tracks: Path, frame_rate: int) -> None:
    tracker = importlib.import_module("trackers").ByteTrackTracker(frame_rate=frame_rate)
    as_detections = importlib.import_module("supervision").Detections
    rows = np.loadtxt(detections, delimiter=",")
    lines = []
    for frame in range(1, FRAMES + 1):
        boxes = rows[rows[:, 0] == frame]
        corners = np.hstack([boxes[:, 2:4], boxes[:, 2:4] + boxes[:, 4:6]])
        found = tracker.update(as_detections(xyxy=corners, confidence=boxes[:, 6]))
        for (left, top, right, bottom), track in zip(found.xyxy, found.tracker_id, strict=True):
            if track >= 0:
                box = f"{left},{top},{right - left},{bottom - top}"
                lines.append(f"{frame},{track + 1},{box},1,-1,-1,-1\n")
    tracks.write_text("".join(lines))


def hota(tracks: Path) -> float:
    words = ["score", "--truth", str(LABELS), "--tracks", str(tracks), "--json"]
    return float(json.loads(subprocess.check_output([os.environ["DSV_COMMAND"], *words]))["hota"])


def main() -> int:
    if importlib.util.find_spec("trackers") is None or not LABELS.exists():
        print("skipped: this needs the Python package `trackers` and PETS's labels")
        return SKIPPED
    with tempfile.TemporaryDirectory() as folder:
        detections, tracks = Path(folder, "detections.txt"), Path(folder, "tracks.txt")
        run_ours(detections, tracks)
        ours, peer = hota(tracks), 0.0
        for frame_rate in (PEERS_DEFAULT_RATE, FRAME_RATE):
            run_peer(detections, tracks, frame_rate)
            peer = max(peer, hota(tracks))
    verdict = "met" if ours >= max(LEAST_HOTA, peer) else "MISSED"
    print(f"HOTA {ours:.3f}, peer {peer:.3f}; target {LEAST_HOTA} and the peer's {verdict}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
