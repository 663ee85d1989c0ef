"""Times `dsv score --tracks` against TrackEval, whole process each, and checks that they agree.

Run it with a Python that has the package trackeval. `--agreement` leaves out the timing.
"""

import contextlib
import importlib.util
import io
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SKIPPED = 77
TARGET = 20
KEYS = {
    "HOTA": {"hota": "HOTA", "deta": "DetA", "assa": "AssA", "loca": "LocA"},
    "CLEAR": {
        "mota": "MOTA",
        "motp": "MOTP",
        "false_positives": "CLR_FP",
        "misses": "CLR_FN",
        "switches": "IDSW",
        "fragmentations": "Frag",
        "mostly_tracked": "MT",
        "mostly_lost": "ML",
    },
    "Identity": {"idf1": "IDF1", "idp": "IDP", "idr": "IDR"},
}


def write_sequence(
    folder: Path, benchmark: str, seed: int, frames: int, crowd: int, grain: float
) -> None:
    """People who wander, and tracks that miss, switch and double. Coarse grains make ties."""
    rng = random.Random(seed)
    side = 100 * crowd**0.5
    truth, tracks = [], []
    ids = iter(range(1, 10**9))
    for place in range(crowd):
        for frame in range(1, frames + 1):
            if frame == 1 or rng.random() < 0.004:
                person, track = next(ids), next(ids)
                x, y, height = rng.uniform(0, side), rng.uniform(0, side), rng.uniform(60, 160)
                kind = rng.randint(1, 13) if place and rng.random() < 0.3 else 1
                flag = int(place == 0 or rng.random() < (0.95 if kind == 1 else 0.2))
            x, y = x + rng.gauss(0, 2), y + rng.gauss(0, 2)

            def row(name: int, noise: float, box: tuple[float, ...]) -> str:
                values = (round((v + rng.gauss(0, noise)) / grain) * grain for v in box)
                return f"{name}," + ",".join(f"{value:.2f}" for value in values)

            box = (x, y, 0.4 * height, height)
            tail = "-1,-1,-1" if benchmark == "MOT15" else f"{kind},1"
            truth.append(f"{frame},{row(person, 0, box)},{flag},{tail}\n")
            track = next(ids) if rng.random() < 0.01 else track
            for name, chance in ((track, 0.85), (10**6 + place, 0.1 if crowd < 20 else 0)):
                if rng.random() < chance:
                    tracks.append(f"{frame},{row(name, 4, box)},1,-1,-1,-1\n")
    (folder / "gt").mkdir(parents=True)
    (folder / "gt/gt.txt").write_text("".join(truth))
    (folder / f"{folder.name}.txt").write_text("".join(tracks))
    (folder / "seqinfo.ini").write_text(f"[Sequence]\nname={benchmark}-01\nseqLength={frames}\n")


def peer_score(folder: Path, benchmark: str) -> dict[str, float]:
    trackeval = importlib.import_module("trackeval")
    with contextlib.redirect_stdout(io.StringIO()):
        data_set = trackeval.datasets.MotChallenge2DBox(
            {
                "GT_FOLDER": str(folder.parent),
                "TRACKERS_FOLDER": str(folder.parent),
                "TRACKERS_TO_EVAL": [folder.name],
                "TRACKER_SUB_FOLDER": "",
                "SKIP_SPLIT_FOL": True,
                "BENCHMARK": benchmark,
                "SEQ_INFO": {folder.name: None},
            }
        )
        raw = data_set.get_raw_seq_data(folder.name, folder.name)
        data = data_set.get_preprocessed_seq_data(raw, "pedestrian")
        score = {}
        for metric, keys in KEYS.items():
            found = getattr(trackeval.metrics, metric)().eval_sequence(data)
            for ours, theirs in keys.items():
                score[ours] = float(found[theirs].mean() if metric == "HOTA" else found[theirs])
    return score


def timed(*command: object) -> tuple[dict[str, float], float]:
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
    return json.loads(done.stdout), time.perf_counter() - start


def our_score(folder: Path, frames: int) -> tuple[dict[str, float], float]:
    files = ("--truth", folder / "gt/gt.txt", "--tracks", folder / f"{folder.name}.txt")
    options = ("--frames", frames, "--every", 1, "--json")
    return timed(os.environ["DSV_COMMAND"], "score", *files, *options)


def agree(name: str, ours: dict[str, float], theirs: dict[str, float]) -> bool:
    wrong = {key: (ours[key], theirs[key]) for key in theirs if abs(ours[key] - theirs[key]) > 1e-6}
    if wrong:
        print(f"{name}: ours and TrackEval's differ: {wrong}")
    return not wrong


def main() -> int:
    if importlib.util.find_spec("trackeval") is None:
        print("skipped: this Python has no package trackeval")
        return SKIPPED
    if sys.argv[1:2] == ["--peer"]:
        print(json.dumps(peer_score(Path(sys.argv[2]), sys.argv[3])))
        return 0
    agreed = []
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(60):
            folder, benchmark = Path(scratch, f"s{seed}"), ("MOT15", "MOT17", "MOT20")[seed % 3]
            write_sequence(folder, benchmark, seed, 40, 1 + seed % 11, (0.01, 1, 4, 8)[seed % 4])
            ours = our_score(folder, 40)[0]
            agreed.append(agree(f"seed {seed}", ours, peer_score(folder, benchmark)))
        print(f"{sum(agreed)} of {len(agreed)} random sequences agree", flush=True)
        for frames, crowd in [] if "--agreement" in sys.argv else [(1000, 25), (2200, 230)]:
            folder = Path(scratch, f"crowd{crowd}")
            write_sequence(folder, "MOT20", 0, frames, crowd, 0.01)
            ours, our_time = min((our_score(folder, frames) for _ in range(3)), key=lambda r: r[1])
            theirs, their_time = timed(sys.executable, __file__, "--peer", folder, "MOT20")
            agreed.append(agree(folder.name, ours, theirs))
            print(
                f"{frames} frames of {crowd} people: {our_time:.3f} s against {their_time:.2f} s, "
                f"{their_time / our_time:.1f}x (target {TARGET}x)",
                flush=True,
            )
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
