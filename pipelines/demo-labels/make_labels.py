"""Makes the demo's model-labelled boxes with YOLOX-nano, and prints them as MOT text.

Usage: make_labels.py vtest.avi yolox_nano.onnx > model-labelled.txt

The network sees each frame as overlapping enlarged tiles, plain and mirrored, which finds more and
places boxes better than one pass. A person is a box on which the views agree; weaker boxes become
ignore regions. Needs Debian's python3-opencv.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Image = NDArray[np.uint8]

FRAMES = range(1, 401, 5)
NETWORK_SIDE = 416
TILE_SIDE = 288
TILE_STEP = 96
LEAST_SCORE = 0.1
SAME_PERSON_OVERLAP = 0.55
# The mean score over all views that show the place, with 0 for those that found nobody.
PERSON_SCORE = 0.5
DOUBTFUL_SCORE = 0.2


@dataclass
class View:
    """One tile, and its boxes as rows of left, top, right, bottom and score in the frame."""

    bounds: Floats
    boxes: Floats


def anchors() -> Floats:
    """Column, row and stride for each of the network's outputs."""
    return np.array(
        [
            (column, row, stride)
            for stride in (8, 16, 32)
            for row in range(NETWORK_SIDE // stride)
            for column in range(NETWORK_SIDE // stride)
        ],
        dtype=float,
    )


def overlaps(box: Floats, others: Floats) -> Floats:
    sides = np.minimum(box[2:4], others[:, 2:4]) - np.maximum(box[:2], others[:, :2])
    shared = sides.clip(0).prod(axis=1)
    areas = (others[:, 2:4] - others[:, :2]).prod(axis=1)
    return np.asarray(shared / ((box[2:4] - box[:2]).prod() + areas - shared))


def groups(boxes: Floats) -> Iterator[Floats]:
    """Boxes that show the same person, best first."""
    boxes = boxes[np.argsort(-boxes[:, 4], kind="stable")]
    while len(boxes):
        same = overlaps(boxes[0], boxes) > SAME_PERSON_OVERLAP
        yield boxes[same]
        boxes = boxes[~same]


class Labeller:
    def __init__(self, model: str) -> None:
        self.network = cv2.dnn.readNet(model)
        self.anchors = anchors()

    def detect(self, tile: Image) -> Floats:
        self.network.setInput(cv2.dnn.blobFromImage(tile, size=(NETWORK_SIDE, NETWORK_SIDE)))
        output = self.network.forward()[0]
        pixels = self.anchors[:, 2:] * TILE_SIDE / NETWORK_SIDE
        centres = (output[:, :2] + self.anchors[:, :2]) * pixels
        halves = np.exp(output[:, 2:4]) * pixels / 2
        boxes = np.column_stack([centres - halves, centres + halves, output[:, 4] * output[:, 5]])
        best = [group[0] for group in groups(boxes[boxes[:, 4] > LEAST_SCORE])]
        return np.array(best).reshape(-1, 5)

    def views(self, frame: Image) -> Iterator[View]:
        height, width = frame.shape[:2]
        for top in range(0, height - TILE_SIDE + 1, TILE_STEP):
            for left in range(0, width - TILE_SIDE + 1, TILE_STEP):
                tile = frame[top : top + TILE_SIDE, left : left + TILE_SIDE]
                mirrored = self.detect(tile[:, ::-1].copy())
                mirrored[:, [0, 2]] = TILE_SIDE - mirrored[:, [2, 0]]
                # A box at a tile's edge is cut short, unless that edge is the frame's.
                corners = np.array([left, top, left + TILE_SIDE, top + TILE_SIDE], dtype=float)
                margins = np.where(corners == [0, 0, width, height], -100, 6) * [1, 1, -1, -1]
                for boxes in (self.detect(tile), mirrored):
                    boxes[:, :4] += [left, top, left, top]
                    bounds = corners + margins
                    yield View(bounds, boxes[inside(boxes, bounds)])

    def label(self, frame: Image) -> Iterator[tuple[Floats, float]]:
        views = list(self.views(frame))
        for group in groups(np.concatenate([view.boxes for view in views])):
            box = np.average(group[:, :4], axis=0, weights=group[:, 4])
            witnesses = sum(bool(inside(box[None], view.bounds)[0]) for view in views)
            yield box, group[:, 4].sum() / max(witnesses, len(group))


def inside(boxes: Floats, bounds: Floats) -> NDArray[np.bool_]:
    return np.asarray(((boxes[:, :2] >= bounds[:2]) & (boxes[:, 2:4] <= bounds[2:])).all(axis=1))


def main(video: str, model: str) -> None:
    labeller = Labeller(model)
    capture = cv2.VideoCapture(video)
    for number in range(1, FRAMES[-1] + 1):
        decoded, frame = capture.read()
        if not decoded:
            sys.exit(f"cannot decode frame {number} of {video}")
        if number not in FRAMES:
            continue
        for (left, top, right, bottom), score in labeller.label(frame):
            if score >= DOUBTFUL_SCORE:
                box = f"{left:.1f},{top:.1f},{right - left:.1f},{bottom - top:.1f}"
                print(f"{number},-1,{box},{int(score >= PERSON_SCORE)},-1,-1,-1")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
