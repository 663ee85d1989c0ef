"""A detector for dsv: dsv run ... --detector "exec:python3 detect.py". Change find_people."""

import json
import os
import sys

answers, _ = os.fdopen(os.dup(1), "w"), os.dup2(2, 1)  # First, so that no library prints into them.
import numpy as np  # noqa: E402


def find_people(rgb: "np.typing.NDArray[np.uint8]") -> list[list[float]]:
    ys, xs = np.nonzero(rgb.max(axis=2) < 32)  # Boxes the black: left, top, right, bottom, score.
    return [[xs.min(), ys.min(), xs.max() + 1, ys.max() + 1, xs.size / rgb.size]] if xs.size else []


for head in map(json.loads, sys.stdin.buffer):
    pixels = np.frombuffer(bytearray(sys.stdin.buffer.read(head["bytes"])), np.uint8)
    rows = [map(float, row) for row in find_people(pixels.reshape(head["height"], -1, 3))]
    boxes = [{"bbox": [x, y, r - x, b - y], "score": score} for x, y, r, b, score in rows]
    print(json.dumps({"frame": head["frame"], "boxes": boxes}), file=answers, flush=True)
