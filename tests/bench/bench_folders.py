"""Loads folders of synthetic YOLO, Labelme and VOC files, beside globox and supervision."""

import argparse
import io
import json
import math
import random
import statistics
import time

import harness
from PIL import Image

WIDTH, HEIGHT = 640, 480
CLASSES = ["apple", "pear", "plum"]
FORMATS = ["yolo", "labelme", "voc"]


def yolo_text(_, fruit):
    return "".join(
        f"{kind} {(x + w / 2) / WIDTH:.6f} {(y + h / 2) / HEIGHT:.6f} "
        f"{w / WIDTH:.6f} {h / HEIGHT:.6f}\n"
        for kind, x, y, w, h in fruit
    )


def labelme_text(picture, fruit):
    shapes = [
        {
            "label": CLASSES[kind],
            "points": [[x, y], [x + w, y + h]],
            "group_id": None,
            "description": "",
            "shape_type": "rectangle",
            "flags": {},
            "mask": None,
        }
        for kind, x, y, w, h in fruit
    ]
    image = {"imagePath": picture, "imageData": None, "imageHeight": HEIGHT, "imageWidth": WIDTH}
    return json.dumps({"version": "5.5.0", "flags": {}, "shapes": shapes} | image, indent=2)


def voc_text(picture, fruit):
    objects = "".join(
        f"\t<object>\n\t\t<name>{CLASSES[kind]}</name>\n\t\t<pose>Unspecified</pose>\n"
        "\t\t<truncated>0</truncated>\n\t\t<difficult>0</difficult>\n\t\t<bndbox>\n"
        f"\t\t\t<xmin>{x:.0f}</xmin>\n\t\t\t<ymin>{y:.0f}</ymin>\n"
        f"\t\t\t<xmax>{x + w:.0f}</xmax>\n\t\t\t<ymax>{y + h:.0f}</ymax>\n"
        "\t\t</bndbox>\n\t</object>\n"
        for kind, x, y, w, h in fruit
    )
    return (
        f"<annotation>\n\t<folder>pictures</folder>\n\t<filename>{picture}</filename>\n\t<size>\n"
        f"\t\t<width>{WIDTH}</width>\n\t\t<height>{HEIGHT}</height>\n\t\t<depth>3</depth>\n"
        f"\t</size>\n\t<segmented>0</segmented>\n{objects}</annotation>\n"
    )


WRITERS = {"yolo": (yolo_text, "txt"), "labelme": (labelme_text, "json"), "voc": (voc_text, "xml")}


def generate(files, mean_fruit):
    root = harness.DATA / f"folders-{files}-{mean_fruit}"
    if (root / "data.yaml").exists():
        return root
    for folder in [*FORMATS, "pictures"]:
        (root / folder).mkdir(parents=True, exist_ok=True)
    jpeg = io.BytesIO()
    Image.new("RGB", (WIDTH, HEIGHT), "darkgreen").save(jpeg, "JPEG", optimize=True)

    rng = random.Random(1)
    for index in range(files):
        stem = f"row{index // 500:02}_{index:06}"
        fruit = [
            (
                rng.randrange(3),
                rng.uniform(1, 570),
                rng.uniform(1, 410),
                rng.uniform(10, 60),
                rng.uniform(10, 60),
            )
            for _ in range(rng.randint(1, 2 * mean_fruit - 1))
        ]
        (root / "pictures" / f"{stem}.jpg").write_bytes(jpeg.getvalue())
        for name, (writer, extension) in WRITERS.items():
            (root / name / f"{stem}.{extension}").write_text(writer(f"{stem}.jpg", fruit))
    (root / "data.yaml").write_text(f"names: {CLASSES}\n")
    return root


def load_with_globox(root, name):
    from globox import AnnotationSet

    start = time.perf_counter()
    if name == "yolo":
        images = AnnotationSet.from_yolo_v5(root / name, image_folder=root / "pictures")
    else:
        images = {"labelme": AnnotationSet.from_labelme, "voc": AnnotationSet.from_pascal_voc}[
            name
        ](root / name)
    seconds = time.perf_counter() - start
    return seconds, len(images), images.nb_boxes(), sum(box.width for box in images.all_boxes)


def load_with_supervision(root, name):
    from supervision import DetectionDataset

    folders = str(root / "pictures"), str(root / name)
    start = time.perf_counter()
    if name == "yolo":
        dataset = DetectionDataset.from_yolo(*folders, str(root / "data.yaml"))
    else:
        dataset = {
            "labelme": DetectionDataset.from_labelme,
            "voc": DetectionDataset.from_pascal_voc,
        }[name](*folders)
    seconds = time.perf_counter() - start
    boxes = [detections.xyxy for detections in dataset.annotations.values()]
    widths = sum(float((xyxy[:, 2] - xyxy[:, 0]).sum()) for xyxy in boxes)
    count = sum(map(len, boxes))
    added_pixels = count if name == "voc" else 0  # It counts both ends of a VOC box.
    return seconds, len(dataset), count, widths - added_pixels


PEERS = {"globox": load_with_globox, "supervision": load_with_supervision}


def load_with_fruitmetrics(root, name, threads, rounds=5):
    """The medians of loading and of only reading, and what was loaded."""
    pictures = [root / "pictures"] if name == "yolo" else []
    driver = harness.BUILD / "bench" / "load_folder"
    runs = [
        harness.run(driver, threads, root / name, *pictures).output.split() for _ in range(rounds)
    ]
    return [statistics.median(map(float, column)) for column in zip(*runs)]


def compare(root, name, peers):
    ours = {threads: load_with_fruitmetrics(root, name, threads) for threads in (1, 2)}
    theirs = {peer: PEERS[peer](root, name) for peer in peers}
    for peer, (_, *answers) in theirs.items():
        if not all(math.isclose(a, b, rel_tol=1e-6) for a, b in zip(answers, ours[1][2:])):
            raise SystemExit(f"{name}: {peer} found {answers}, and we {ours[1][2:]}")

    fastest = min((seconds for seconds, *_ in theirs.values()), default=math.nan)
    times = [f"{1e3 * seconds:.0f}" for seconds, *_ in theirs.values()]
    return [
        [
            name,
            threads,
            f"{1e3 * load:.1f}",
            f"{1e3 * read:.1f}",
            *times,
            f"{fastest / load:.1f}x",
            f"{load / read:.2f}",
        ]
        for threads, (load, read, *_) in ours.items()
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=20_000)
    parser.add_argument("--fruit", type=int, default=15, help="mean number in a file")
    parser.add_argument("--formats", nargs="*", choices=FORMATS, default=FORMATS)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    arguments, _ = parser.parse_known_args()

    root = generate(arguments.files, arguments.fruit)
    harness.print_table(
        f"{arguments.files} files of {arguments.fruit} fruit, in ms "
        f"({harness.versions(*arguments.peers)})",
        [
            "format",
            "threads",
            "fruitmetrics",
            "only reading",
            *arguments.peers,
            "faster than peers",
            "over reading",
        ],
        [row for name in arguments.formats for row in compare(root, name, arguments.peers)],
    )


if __name__ == "__main__":
    main()
