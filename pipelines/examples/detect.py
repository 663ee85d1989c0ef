"""A detector for dsv: dsv run ... --detector "exec:python3 detect.py". Change find_people."""

import json
import sys

import numpy as np
from numpy.typing import NDArray


def find_people(rgb: NDArray[np.uint8]) -> list[list[float]]:
    """Rows of left, top, right, bottom and score. This one boxes all that is nearly black."""
    ys, xs = np.nonzero(rgb.max(axis=2) < 32)
    return [[xs.min(), ys.min(), xs.max() + 1, ys.max() + 1, xs.size / rgb.size]] if xs.size else []


answers, sys.stdout = sys.stdout, sys.stderr  # What a library prints is no answer.
for head in map(json.loads, sys.stdin.buffer):
    pixels = np.frombuffer(bytearray(sys.stdin.buffer.read(head["bytes"])), np.uint8)
    rows = [map(float, row) for row in find_people(pixels.reshape(head["height"], -1, 3))]
    boxes = [{"bbox": [x, y, r - x, b - y], "score": score} for x, y, r, b, score in rows]
    print(json.dumps({"frame": head["frame"], "boxes": boxes}), file=answers, flush=True)
