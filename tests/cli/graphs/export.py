"""Exports the graphs in this folder. It needs torch, onnx and onnxscript; the tests do not.

Each has a 64x64 input, and gives in its family's layout:
- a person around the rectangle of the colour TARGET, if it is fed as that family expects;
- a weaker copy of that box, where the layout leaves suppression to the reader;
- a person at FIXED, which shows how the frame was letterboxed;
- a strong box of another class.
"""

import math
from pathlib import Path

import onnx
import torch
from torch import nn

SIDE = 64
CELLS = 8 * 8 + 4 * 4 + 2 * 2
TARGET = torch.tensor([200.0, 40.0, 90.0])
FIXED = (8, 24, 16, 40)
OTHER = (40, 20, 60, 30)
IMAGENET = {"mean": (123.675, 116.28, 103.53), "std": (58.395, 57.12, 57.375)}

# Every output is linear in these features of the rectangle.
LEFT, TOP, RIGHT, BOTTOM, LOG_WIDTH, LOG_HEIGHT, SEEN, ONE = torch.eye(8)


def linear(weight, bias=0.0):
    layer = nn.Linear(weight.shape[1], weight.shape[0])
    layer.weight.data, layer.bias.data = weight, bias + torch.zeros(weight.shape[0])
    return layer


def pointwise(weight, bias):
    layer = nn.Conv2d(weight.shape[1], weight.shape[0], 1)
    layer.weight.data, layer.bias.data = weight[:, :, None, None], bias
    return layer


class Finder(nn.Module):
    def __init__(self, heads, mean=(0, 0, 0), std=(255, 255, 255), bgr=False):
        super().__init__()
        scale = torch.diag(torch.tensor(std).float())
        offset = torch.tensor(mean) - (TARGET.flip(0) if bgr else TARGET)
        self.errors = pointwise(torch.cat([scale, -scale]), torch.cat([offset, -offset]))
        self.match = pointwise(torch.full((1, 6), -0.2), torch.ones(1))
        self.edges = nn.Conv2d(1, 2, (1, 3), padding=(0, 1), bias=False)
        self.edges.weight.data = torch.tensor([[-1.0, 1, 0], [1, -1, 0]]).reshape(2, 1, 1, 3)
        self.places = linear(torch.block_diag(*[torch.arange(SIDE).float()[None]] * 4))
        self.sides = linear(torch.tensor([[-1.0, 0, 1, 0], [0, -1, 0, 1]]), 1e-4)
        self.shapes = [head.shape[:-1] for head in heads]
        rows = [head.reshape(-1, 8) for head in heads]
        self.heads = nn.ModuleList(linear(row[:, :7].clone(), row[:, 7]) for row in rows)

    def forward(self, picture):
        mask = self.match(self.errors(picture).relu()).relu()
        columns, rows, seen = (
            nn.functional.max_pool2d(mask, window).flatten(1)
            for window in ((SIDE, 1), (1, SIDE), (SIDE, SIDE))
        )
        edges = self.edges(torch.cat([columns, rows], 1).reshape(1, 1, 1, 2 * SIDE))
        box = self.places(edges.relu().flatten(1))
        features = torch.cat([box, self.sides(box).log(), seen], 1)
        pairs = zip(self.heads, self.shapes, strict=True)
        return tuple(head(features).reshape(shape) for head, shape in pairs)


class Wrapped(nn.Module):
    def __init__(self, finder, call):
        super().__init__()
        self.finder, self.call = finder, call

    def forward(self, *inputs):
        return self.call(self.finder, *inputs)


def corners(box=None):
    return [side * ONE for side in box] if box else [LEFT, TOP, RIGHT, BOTTOM]


def centred(box=None, unit=1):
    left, top, right, bottom = (side / unit for side in corners(box))
    return [(left + right) / 2, (top + bottom) / 2, right - left, bottom - top]


def in_cell(column, row, stride, box=None):
    x, y, width, height = centred(box, stride)
    logs = [LOG_WIDTH - math.log(stride) * ONE, LOG_HEIGHT - math.log(stride) * ONE]
    if box:
        logs = [math.log(side[7]) * ONE for side in (width, height)]
    return [x - column * ONE, y - row * ONE, *logs]


def table(count, rows, rest=None):
    """Numbers are constants."""
    width = len(next(iter(rows.values())))
    rows = [rows.get(index, rest or [0] * width) for index in range(count)]
    cells = [[cell if torch.is_tensor(cell) else cell * ONE for cell in row] for row in rows]
    return torch.stack([torch.stack(row) for row in cells])[None]


def head(count, objectness):
    scores = [[0.9 * SEEN, 0], [0.6 * SEEN, 0], [0.3, 0], [0, 0.95]]
    if objectness:
        scores = [[0.9, SEEN, 0], [0.6, SEEN, 0], [0.6, 0.5, 0], [0.95, 0, 1]]
    boxes = [centred(), centred(), centred(FIXED), centred(OTHER)]
    rows = {5 * i: boxes[i] + scores[i] for i in range(4)}
    return table(count, rows, [32, 32] + [0] * (len(rows[0]) - 2))


def queries(classes, person, softmax):
    def logits(index, logit):
        row = [-20.0] * classes
        row[-1] = 0 if softmax else -20
        row[index] = logit
        return row

    found = (20 + math.log(9)) * SEEN - 20 * ONE
    rows = {0: logits(person, found), 1: logits(person, math.log(3 / 7)), 2: logits(person + 1, 5)}
    boxes = dict(enumerate(centred(box, SIDE) for box in (None, FIXED, OTHER)))
    return [table(5, rows, logits(-1, 9 if softmax else -20)), table(5, boxes)]


def export(name, model, outputs=("output0",), inputs=None, dynamo=False):
    inputs = inputs or {"images": torch.zeros(1, 3, SIDE, SIDE)}
    torch.onnx.export(
        model.eval(),
        tuple(inputs.values()),
        Path(__file__).with_name(name + ".onnx"),
        input_names=list(inputs),
        output_names=list(outputs),
        opset_version=18 if dynamo else 12,
        dynamo=dynamo,
    )


def main():
    yolov8 = head(CELLS, False).transpose(1, 2)
    export("yolov5", Finder([head(3 * CELLS, True)]))
    export("yolov8", Finder([yolov8]))
    export("yolox-decoded", Finder([head(CELLS, True)], std=(1, 1, 1), bgr=True))
    rows = {
        64 + 6: [*in_cell(2, 1, 16), 0.9, SEEN, 0],
        80 + 3: [*in_cell(1, 1, 32), 0.6, SEEN, 0],
        8 * 4 + 1: [*in_cell(1, 4, 8, FIXED), 0.6, 0.5, 0],
        0: [*in_cell(0, 0, 8, OTHER), 0.95, 0, 1],
    }
    export("yolox", Finder([table(CELLS, rows)], std=(1, 1, 1), bgr=True))

    ready = [[*corners(), 0.9 * SEEN, 0], [*corners(FIXED), 0.3, 0], [*corners(OTHER), 0.95, 2]]
    ready = table(10, dict(enumerate(ready)))
    export("end-to-end", Finder([ready]))
    parts = [ready[0, :, :4], ready[0, :, 5] + ONE, ready[0, :, 4]]
    export("boxes", Finder(parts), ("boxes", "labels", "scores"))

    names = ("logits", "pred_boxes")
    export("detr", Finder(queries(92, 1, True), **IMAGENET), names)
    export("detr-own-classes", Finder(queries(3, 0, True), **IMAGENET), names)
    export("deformable-detr", Finder(queries(91, 1, False), **IMAGENET), names)
    export("rt-detr", Finder(queries(80, 0, False)), names)

    def from_bytes(finder, picture):
        return finder(picture.permute(0, 3, 1, 2).float() / 255)

    picture = {"images": torch.zeros(1, SIDE, SIDE, 3, dtype=torch.uint8)}
    export("bytes-nhwc", Wrapped(Finder([yolov8]), from_bytes), inputs=picture)

    def with_sizes(finder, picture, sizes):
        labels, shares, scores = finder(picture)
        return labels.long(), shares * sizes.repeat(1, 2)[:, None], scores

    parts = [ready[:, :, 5], ready[:, :, :4] / SIDE, ready[:, :, 4]]
    inputs = {"images": torch.zeros(1, 3, SIDE, SIDE), "orig_target_sizes": torch.ones(1, 2).long()}
    export("sized", Wrapped(Finder(parts), with_sizes), ("labels", "boxes", "scores"), inputs)

    export("external", Finder([yolov8]), dynamo=True)
    # The exporter notes where each node's source lies.
    path = Path(__file__).with_name("external.onnx")
    model = onnx.load(path, load_external_data=False)
    for node in model.graph.node:
        del node.metadata_props[:]
    onnx.helper.set_model_props(model, {"names": "{0: 'dog', 1: 'person'}"})
    onnx.save(model, path)


if __name__ == "__main__":
    main()
