"""JSON files from their saving to their scores, above all those that other evaluators get wrong."""

import json

import pytest

A, B = [10, 10, 20, 20], [50, 50, 20, 20]


def truth_of(*annotations, images=("a.jpg",), categories=({"id": 1, "name": "apple"},)):
    return {
        "images": [
            {"id": i + 1, "file_name": name, "width": 100, "height": 100}
            for i, name in enumerate(images)
        ],
        "categories": categories,
        "annotations": annotations,
    }


def row(box, **members):
    return {"image_id": 1, "category_id": 1, "bbox": box} | members


@pytest.fixture
def save(tmp_path):
    def write(truth, predictions):
        paths = tmp_path / "truth.json", tmp_path / "a.json"
        for path, value in zip(paths, (truth, predictions), strict=True):
            path.write_text(json.dumps(value))
        return paths

    return write


@pytest.fixture
def score(cli, save):
    return lambda truth, found, *flags: cli.json("eval", *save(truth, found), *flags)["models"][0]


@pytest.mark.parametrize(
    "annotations",
    [
        [row(A, id=0), row(B, id=1)],
        [row(A, id=1), row(B, id=1)],
        [row(A, iscrowd="0", category_id="1"), row(B, image_id="1", iscrowd=None)],
    ],
)
def test_ids_and_their_spelling_change_nothing(score, annotations):
    found = [row(A, score=0.9), row(B, score=0.8)]
    assert score(truth_of(*annotations), found, "--protocol", "coco")["ap"] == pytest.approx(1)


def test_a_zero_area_is_that_of_the_box(score):
    box = [0, 0, 50, 50]
    model = score(truth_of(row(box, area=0)), [row(box, score=0.9)], "--protocol", "coco")
    assert model["coco"][3:6] == [None, pytest.approx(1), None]


def test_nothing_found(score):
    model = score(truth_of(row(A)), [])
    assert (model["ap"], model["recall"], model["precision"]) == (0, 0, None)


def test_not_a_number_is_refused(cli, save):
    found = [row(A, score=0.9), row([float("nan")] * 4, score=0.8)]
    assert "record 2" in cli.refusal("eval", *save(truth_of(row(A)), found))


def test_a_mask_of_another_size_gives_no_box(cli, save):
    found = [row([], score=0.9, segmentation={"size": [40, 50], "counts": [0, 2000]})]
    assert "50" in cli.refusal("eval", *save(truth_of(row(A)), found))


def test_stems_that_are_also_other_ids_need_their_file_names(cli, save, score):
    truth = truth_of(row(A), row(B, image_id=2), images=("0002.jpg", "0001.jpg"))
    found = [row(B, score=0.9), row(A, image_id=2, score=0.9)]
    assert "--pred-format" in cli.refusal("eval", *save(truth, found))
    assert score(truth, found, "--pred-format", "ultralytics")["ap"] == pytest.approx(1)
    named = [it | {"file_name": f"{it['image_id']:04}.jpg"} for it in found]
    assert score(truth, named)["ap"] == pytest.approx(1)


def test_a_parent_category_is_no_class(score):
    categories = [
        {"id": 0, "name": "fruit", "supercategory": "none"},
        {"id": 1, "name": "apple", "supercategory": "fruit"},
        {"id": 2, "name": "pear", "supercategory": "fruit"},
    ]
    truth = truth_of(row(A), row(B, category_id=2), categories=categories)
    found = {"labels": [0, 1], "scores": [0.9, 0.8], "bboxes": [[10, 10, 30, 30], [50, 50, 70, 70]]}
    classes = score(truth, found)["classes"]
    assert [(it["name"], it["tp"]) for it in classes] == [("apple", 1), ("pear", 1)]


CORNERS = {"x1": 10, "y1": 10, "x2": 30, "y2": 30}
CENTRE = {"x": 20, "y": 20, "width": 20, "height": 20}
FRACTIONS = {"center_x": 0.2, "center_y": 0.2, "width": 0.2, "height": 0.2}
APPLE = {"name": "apple", "confidence": 0.9}


@pytest.mark.parametrize(
    "dump",
    [
        [row(A, score=0.9, category_id=0, category_name="apple", area=400, iscrowd=0)],
        [APPLE | {"class": 0, "box": CORNERS}],
        [APPLE | {"class": 0, "box": {key: value / 100 for key, value in CORNERS.items()}}],
        [
            {
                "frame_id": 1,
                "filename": "data\\a.jpg",
                "objects": [APPLE | {"class_id": 0, "relative_coordinates": FRACTIONS}],
            }
        ],
        {"predictions": [CENTRE | {"class": "Apple", "class_id": 3, "confidence": 0.9}]},
        [{"score": 0.9, "label": "apple", "box": {"xmin": 10, "ymin": 10, "xmax": 30, "ymax": 30}}],
        {"1": {"boxes": [[10, 10, 30, 30]], "labels": [1], "scores": [0.9]}},
        {"a.jpg": [{"cx": 20, "cy": 20, "r": 10, "score": 0.9}]},
    ],
)
def test_every_dump_joins_the_truth_without_flags(score, dump):
    assert score(truth_of(row(A)), dump)["ap"] == pytest.approx(1)


def test_labelme_gives_the_objects_of_its_own_export(cli, corpus):
    example = corpus / "labelme-examples" / "instance_segmentation"
    export = example / "data_dataset_coco" / "annotations.json"
    flags = "--iou", "0.9", "--match", "mask"
    model = cli.json("eval", export, example / "data_annotated", *flags)["models"][0]
    assert (model["tp"], model["fp"], model["fn"]) == (12, 0, 0)
