"""Every task reads users' labels and predictions in the forms that tools save."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import average_precision_score

from benchmarks_seg.runs.plan import Options, make_plan
from benchmarks_seg.tasks import TASKS
from benchmarks_seg.tasks.lesions import KINDS, Truth
from synth_fundus import CLASSES, generate
from synth_fundus.files.errors import InputError

RED, GREEN, BLUE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0)
CLASS_MAP = cv2.circle(cv2.circle(np.zeros((104, 112), np.uint8), (60, 50), 20, 1, -1), (60, 50), 16, 2, -1)


@pytest.fixture
def clinic(drawn, tmp_path):
    return drawn.files(tmp_path / "clinic", ["é 007"], "images/{}.png")


def label(folder, task):
    (load,) = TASKS[task].own_cases(folder).loaders.values()
    return load().labels.values


def paletted(path, indices, colours):
    picture = Image.fromarray(indices)
    picture.putpalette(np.ravel(colours).tolist())
    path.parent.mkdir(exist_ok=True)
    picture.save(path)


@pytest.mark.parametrize(
    "shades", [(0, 1, 2), (0, 2, 1), (255, 128, 0), (0, 128, 255), (0, 255, 128), (BLACK, RED, GREEN)]
)
def test_disc_and_cup_in_any_three_shades(clinic, drawn, shades):
    drawn.save(clinic / "masks/é 007.png", np.uint8(shades)[CLASS_MAP])
    assert np.array_equal(label(clinic, "disc-cup"), CLASS_MAP)


def test_disc_and_cup_as_a_jpeg_or_in_two_masks_but_not_the_disc_alone(clinic, drawn):
    drawn.save(path := clinic / "labels/é 007.jpg", np.uint8([255, 128, 0])[CLASS_MAP], quality=85)
    assert np.mean(label(clinic, "disc-cup") == CLASS_MAP) > 0.99
    path.unlink()
    drawn.save(path := clinic / "labels/é 007.png", CLASS_MAP > 0)
    with pytest.raises(InputError, match="lacks the disc or its cup"):
        label(clinic, "disc-cup")
    path.rename(clinic / "labels/é 007_disc.png")
    drawn.save(clinic / "labels/é 007_cup.png", CLASS_MAP > 1)
    assert np.array_equal(label(clinic, "disc-cup"), CLASS_MAP)


@pytest.mark.parametrize("form", ["indices", "colours", "labelme", "swapped palette", "folders"])
def test_arteries_and_veins(clinic, drawn, form):
    path = clinic / "labels/é 007.png"
    {
        "indices": lambda: drawn.save(path, CLASS_MAP),
        "colours": lambda: drawn.save(path, np.uint8([BLACK, RED, BLUE])[CLASS_MAP]),
        "labelme": lambda: paletted(path, CLASS_MAP, [BLACK, (128, 0, 0), (0, 128, 0)]),
        "swapped palette": lambda: paletted(path, np.uint8([0, 2, 1])[CLASS_MAP], [BLACK, BLUE, RED]),
        "folders": lambda: [
            drawn.save(clinic / folder / path.name, kind == CLASS_MAP)
            for kind, folder in enumerate(("arteries", "veins"), 1)
        ],
    }[form]()
    assert np.array_equal(label(clinic, "artery-vein"), CLASS_MAP)


@pytest.mark.parametrize("form", ["indices", "colours", "folders", "endings"])
def test_lesions(clinic, drawn, form):
    classes = np.uint8([0, 5, 4])[CLASS_MAP]
    names = {"folders": ("Hard Exudates/{}", "hemorrhages/{}"), "endings": ("gt/{}_EX", "gt/{}_HE")}
    for index, name in enumerate(names.get(form, ()), 1):
        drawn.save(clinic / f"{name.format('é 007')}.png", index == CLASS_MAP)
    if form not in names:
        colours = np.uint8(list(CLASSES["lesions"].values()))
        drawn.save(clinic / "labels/é 007.png", classes if form == "indices" else colours[classes])
    assert np.array_equal(label(clinic, "lesions"), np.uint8([0, 4, 2])[CLASS_MAP])


def test_lesions_that_another_tool_numbered_are_refused(tmp_path, drawn):
    sample = generate(retinopathy_grade=3, disease_share=0, centre="macula")
    drawn.save(tmp_path / "images/eye.png", sample.image)
    blood = sample.lesions * (sample.lesions <= 4)
    drawn.save(tmp_path / "labels/eye.png", blood)
    assert np.array_equal(label(tmp_path, "lesions") > 0, blood > 0)
    as_in_mmsegmentation = np.uint8([0, 4, 2, 2, 2, 1, 3, *[0] * 249])
    drawn.save(tmp_path / "labels/eye.png", as_in_mmsegmentation[sample.lesions])
    with pytest.raises(InputError, match=r"bright lesions the index 1.*5 hard_exudate"):
        label(tmp_path, "lesions")


def test_lesions_of_no_known_kind_are_refused(clinic, drawn):
    drawn.save(clinic / "labels/é 007.png", np.uint8(255) * (CLASS_MAP > 0))
    with pytest.raises(InputError, match="which lesion is which"):
        label(clinic, "lesions")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("image,disc_x,disc_y,fovea_x,fovea_y\né 007,80.5,40,,\n", "utf-8"),
        (
            "sep=;\r\nFile;Fovea X;Fovea Y;Disc X;Disc Y;;\r\nC:\\a\\É 007.PNG;NA;NA;80,5;40;;\r\n;;;;\r\n",
            "cp1252",
        ),
        ("ID\tOD_X\tOD_Y\tMaculaX\tMaculaY\né 007.png\t80.5\t40\n", "utf-16"),
        ('"name","x_disc","y_disc","x_fovea","y_fovea"\n"é 007","80,5","40","",""', "utf-8-sig"),
    ],
)
def test_landmarks_as_spreadsheets_save_them(clinic, text, encoding):
    (clinic / "points.csv").write_bytes(text.encode(encoding))
    assert np.array_equal(label(clinic, "landmarks")[:, :2], [[80.5, 40], [np.nan] * 2], equal_nan=True)


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ("other,1,2,3,4", "no label for é 007"),
        ("é 007,8,left,3,4", "write numbers"),
        ("é 007,.1,.2,.3,.4", "in pixels"),
        ("é 007,1,2,3,4\né 007,5,6,7,8", "2 rows"),
    ],
)
def test_faulty_landmarks_are_refused(clinic, rows, reason):
    (clinic / "points.csv").write_text(f"image,disc_x,disc_y,fovea_x,fovea_y\n{rows}", "utf-8")
    with pytest.raises(InputError, match=reason):
        label(clinic, "landmarks")


@pytest.mark.parametrize(
    ("task", "key"),
    [
        ("vessels", "dice"),
        ("artery-vein", "balanced_accuracy"),
        ("disc-cup", "cup_dice"),
        ("lesions", "mean_ap"),
    ],
)
def test_an_export_holds_the_labels_of_every_task_and_scores_itself_perfect(run, cli, tmp_path, task, key):
    assert not run("generate eyes --count 1 --size 300 --retinopathy-grade 3 --field-deg 50")
    folder, sample = tmp_path / "eyes", generate(size=300, retinopathy_grade=3, field_deg=50)
    assert np.array_equal(label(folder, task), TASKS[task].label_of(sample))
    assert json.loads(cli("score", folder, "--dataset", folder, "--task", task, "--json").stdout)[key] == 1


def test_binned_average_precision_is_that_of_scikit_learn():
    random = np.random.default_rng(0)
    marked = random.random((2, 4, 900)) < 0.1
    answers = (random.random(marked.shape) * 0.7 + 0.3 * marked).astype(np.float32) ** 6
    truths = [
        Truth("a", (30, 30), list(map(np.flatnonzero, each)), np.zeros(0, int), 900, None) for each in marked
    ]
    scores = TASKS["lesions"].evaluate(zip(truths, answers.reshape(2, 4, 30, 30), strict=True)).scores
    for place, kind in enumerate(KINDS):
        exact = average_precision_score(marked[:, place].ravel(), answers[:, place].ravel())
        assert scores[f"{kind}_ap"] == pytest.approx(exact, abs=1e-3)


def test_lesions_other_than_microaneurysms_tell_the_grade():
    def pair(grade, kind, pixels):
        answer = np.zeros((4, 1, 10), np.float32)
        answer[kind, 0, :pixels] = 1
        return Truth("a", (1, 10), [], np.zeros(0, int), 10, grade), answer

    pairs = [pair(1, 0, 9), pair(0, 1, 2), pair(2, 2, 1), pair(4, 1, 5)]
    assert TASKS["lesions"].evaluate(pairs).scores == {"referable_auc": 0.75}


def test_idrid_has_its_published_lesion_split_and_grades(real_data, tmp_path):
    plan = make_plan(Options(tmp_path, real_data, task="lesions"))
    lesions, grades = plan.scored
    assert (len(plan.training.loaders), len(lesions.loaders), lesions.standard) == (54, 27, True)
    assert grades.loaders["IDRiD_001"]().labels.values == 4
    assert np.unique(plan.training.loaders["IDRiD_03"]().labels.values).max() >= 8
