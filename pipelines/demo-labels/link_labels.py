"""Gives the people in make_labels.py's output their ids, and prints them as MOT text.

Usage: link_labels.py vtest.avi unlinked.txt > model-labelled.txt

Each box is carried to the next labelled frame by the median optical flow within it. It passes its
id on only to a box that it alone overlaps well, so a doubtful crossing starts new ids. Needs
Debian's python3-opencv.
"""

import itertools
import sys
from pathlib import Path

import cv2
import numpy as np
from make_labels import Floats, overlaps

LEAST_OVERLAP = 0.4
MOST_RIVAL_OVERLAP = 0.3


def carry(box: Floats, flow: Floats) -> Floats:
    """Moves a box of left, top, right and bottom with its middle third, which has no background."""
    left, right = np.linspace(box[0], box[2], 4)[1:3].clip(0, flow.shape[1] - 1).astype(int)
    top, bottom = np.linspace(box[1], box[3], 4)[1:3].clip(0, flow.shape[0] - 1).astype(int)
    shift = np.median(flow[top : bottom + 1, left : right + 1], axis=(0, 1))
    return np.asarray(box + np.tile(shift, 2))


def heirs(carried: dict[int, Floats], boxes: Floats) -> dict[int, int]:
    """For a row of `boxes`, the id that it takes over."""
    if not carried or not len(boxes):
        return {}
    table = np.array([overlaps(box, boxes) for box in carried.values()])
    rivals = table > MOST_RIVAL_OVERLAP
    alone = (rivals.sum(axis=0) == 1) & (rivals.sum(axis=1, keepdims=True) == 1)
    return {
        int(new): list(carried)[old] for old, new in np.argwhere(alone & (table > LEAST_OVERLAP))
    }


def main(video: str, labels: str) -> None:
    rows = [line.split(",") for line in Path(labels).read_text().split()]
    capture = cv2.VideoCapture(video)
    estimator = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    fresh_ids = itertools.count(1)
    carried: dict[int, Floats] = {}
    before = None
    for number in range(1, int(rows[-1][0]) + 1):
        grey = cv2.cvtColor(capture.read()[1], cv2.COLOR_BGR2GRAY)
        if carried:
            flow = estimator.calc(before, grey, None)
            carried = {person: carry(box, flow) for person, box in carried.items()}
        before = grey
        people = [row for row in rows if int(row[0]) == number and row[6] == "1"]
        if not people:
            continue
        boxes = np.array([row[2:6] for row in people], dtype=float)
        boxes[:, 2:] += boxes[:, :2]
        inherited = heirs(carried, boxes)
        carried = {inherited.get(i) or next(fresh_ids): box for i, box in enumerate(boxes)}
        for row, person in zip(people, carried, strict=True):
            row[1] = str(person)
    print("\n".join(map(",".join, rows)))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
