"""`make bench-gpu`: the kernels on PyTorch's tensors and stream, beside torchvision's box_iou."""

import ctypes
import statistics
import sys
from ctypes import c_int, c_size_t, c_void_p

import numpy as np
import torch
from harness import BUILD, ROOT, print_table

sys.path.insert(0, str(ROOT / "tests"))
from support.primitives import XYXY, Batch, Boxes, Primitives, offsets_of  # noqa: E402


def box_iou_in_torch(a, b):
    """Stands in for torchvision on a host that has only PyTorch."""
    areas = [(boxes[:, 2:] - boxes[:, :2]).prod(1) for boxes in (a, b)]
    sides = torch.minimum(a[:, None, 2:], b[:, 2:]) - torch.maximum(a[:, None, :2], b[:, :2])
    sides = sides.clamp(min=0)
    shared = sides[..., 0] * sides[..., 1]
    return shared / (areas[0][:, None] + areas[1] - shared)


try:
    from torchvision.ops import box_iou

    PEER = "torchvision"
except ImportError:
    box_iou, PEER = box_iou_in_torch, "plain PyTorch (no torchvision here)"


class Output(ctypes.Structure):
    _fields_ = (
        ("device", c_int),
        ("stream", c_void_p),
        ("values", c_void_p),
        ("starts", c_void_p),
        ("pairs", c_size_t),
    )


def milliseconds(function, rounds=9):
    """The median, by the device's clock, after one call to warm up."""
    function()
    times = []
    for _ in range(rounds):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        function()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
    return statistics.median(times)


def scatter(random, count, side):
    low = random.uniform(0, side, (count, 2))
    return np.hstack([low, low + random.uniform(20, 80, (count, 2))]).astype(np.float32)


def compare(fm, name, a_counts, b_counts, side):
    random = np.random.default_rng(0)
    offsets = [offsets_of(a_counts), offsets_of(b_counts)]
    starts = offsets_of(np.multiply(a_counts, b_counts))
    host = [scatter(random, ends[-1], side) for ends in offsets]
    a, b, *lists = (torch.from_numpy(array).cuda() for array in (*host, *offsets, starts))
    out = torch.empty(int(starts[-1]), dtype=a.dtype, device=a.device)

    boxes = [Boxes(tensor.data_ptr(), len(tensor), XYXY) for tensor in (a, b)]
    batch = Batch(1, *boxes, None, len(a_counts), lists[0].data_ptr(), lists[1].data_ptr())
    stream = torch.cuda.current_stream().cuda_stream
    output = Output(a.device.index, stream, out.data_ptr(), lists[2].data_ptr(), len(out))
    arguments = ctypes.byref(batch), ctypes.byref(output), fm.err
    images = list(zip(a.split(a_counts), b.split(b_counts)))

    fill = milliseconds(lambda: out.fill_(-1))
    ours = milliseconds(lambda: fm.check(fm.c.fm_cuda_enqueue_iou(*arguments)))
    peer = milliseconds(lambda: [box_iou(*image) for image in images], rounds=3)

    assert np.array_equal(out.cpu().numpy(), fm.matrices("iou", *host, XYXY, offsets))
    assert torch.allclose(out[: int(starts[1])], box_iou(*images[0]).flatten(), atol=1e-4)
    times = [f"{time:.3f}" for time in (ours, fill, peer)]
    return [name, *times, f"{fill / ours:.0%}", f"{peer / ours:.1f}x"]


def main():
    fm = Primitives(BUILD)
    ragged = 1 + np.random.default_rng(1).negative_binomial(4, 4 / 61, (2, 4248))
    with torch.cuda.stream(torch.cuda.Stream()):
        rows = [
            compare(fm, "20,000 x 20,000", [20_000], [20_000], 5000),
            compare(fm, "20,000 x 20,000, crowded", [20_000], [20_000], 100),
            compare(fm, "19,999 x 19,999", [19_999], [19_999], 5000),
            compare(fm, "4,248 images of about 58 x 58", *ragged.tolist(), 1000),
        ]
    header = ["", "ours", "a plain fill", PEER, "of the fill's bandwidth", "over the peer"]
    device = f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}"
    print_table(f"float32 IoU of synthetic boxes, ms ({device})", header, rows)


if __name__ == "__main__":
    main()
