import shutil

import numpy as np
import pytest
import skimage.data
from PIL import Image

from benchmarks_seg.tasks import vessels as sets
from synth_fundus.files.errors import InputError
from synth_fundus.files.field import derive_fov
from synth_fundus.files.finding import pictures_under

PUBLIC_SETS = {public.key: public for public in sets.VESSELS.sets}


def own_set(folder):
    return sets.VESSELS.own_cases(folder)


def load(root, key="drive", split="test"):
    cases = PUBLIC_SETS[key].cases(pictures_under(root), split)
    return cases, [loader() for loader in cases.loaders.values()]


def assert_reads_as_drawn(drawn, root, key):
    cases, loaded = load(root, key)
    assert cases.standard
    assert [case.name for case in loaded] == list(PUBLIC_SETS[key].test)
    for case in loaded:
        image, vessels, fov = drawn.eye(case.name)
        assert np.array_equal(case.image, image)
        assert np.array_equal(case.labels.values, vessels > 0)
        assert np.mean(case.fov == (fov > 0)) > 0.98


@pytest.mark.parametrize(
    ("key", "templates"),
    [
        ("drive", ("DRIVE/DRIVE/test/images/{}_test.tif", "DRIVE/DRIVE/test/1st_manual/{}_manual1.gif")),
        ("drive", ("drive/IMAGES/{}_TEST.TIF", "drive/Manual/{}_Manual1.PNG", "drive/mask/{}_test_mask.gif")),
        ("drive", ("test/images/{}_test.tif", "test/1st_manual/{}_manual1.gif")),
        ("drive", ("DRIVE/images/validation/{}.png", "DRIVE/annotations/validation/{}_manual1.png")),
        ("stare", ("stare-images/{}.ppm.gz", "labels-ah/{}.ah.ppm.gz")),
        ("stare", ("STARE/images/training/{}.png", "STARE/annotations/training/{}.ah.pgm")),
        ("chase", ("CHASEDB1/{}.png", "CHASEDB1/{}_1stHO.png")),
        ("chase", ("with labels/{}.png", "with labels/{}_1stHO.png")),
        ("hrf", ("HRF/images/{}.png", "HRF/manual1/{}.tif", "HRF/mask/{}_mask.tif")),
        ("hrf", ("HRF/images/validation/{}.png", "HRF/annotations/validation/{}.png")),
    ],
)
def test_layouts_read_alike(drawn, tmp_path, key, templates):
    root = drawn.files(tmp_path / "data", PUBLIC_SETS[key].test, *templates)
    assert_reads_as_drawn(drawn, root, key)


def test_archives_are_read_as_downloaded(drawn, tmp_path):
    unpacked, root = drawn.stare(drawn.drive(tmp_path / "unpacked")), tmp_path / "data"
    for part in ("training", "test"):
        shutil.make_archive(tmp_path / "inner" / part, "zip", unpacked, part)
    shutil.make_archive(root / "datasets", "zip", tmp_path / "inner")
    for part in ("stare-images", "labels-ah"):
        shutil.make_archive(root / part, "tar", unpacked / part)
    assert_reads_as_drawn(drawn, root, "drive")
    assert_reads_as_drawn(drawn, root, "stare")
    shutil.copytree(unpacked / "labels-ah", root / "labels-ah")
    assert_reads_as_drawn(drawn, root, "stare")


def test_litter_links_and_other_sets_are_passed_over(drawn, tmp_path):
    root = tmp_path / "data"
    drawn.drive(root / "DRIVE")
    for litter in ("DRIVE/.DS_Store", "DRIVE/test/images/._01_test.tif", "__MACOSX/DRIVE/01_test.tif"):
        (root / litter).parent.mkdir(parents=True, exist_ok=True)
        (root / litter).write_bytes(b"litter")
    (root / "DRIVE/loop").symlink_to(root)
    for other in ("RITE/test/av/01_test.png", "predictions/01_test.png", "holiday/01.png"):
        drawn.save(root / other, drawn.eye("other")[0])
    assert_reads_as_drawn(drawn, root, "drive")


def palette_gif(vessels):
    image = Image.fromarray(vessels // 255).convert("P")
    image.putpalette([3] * 3 + [253] * 3)
    return image


@pytest.mark.parametrize(
    ("suffix", "convert"),
    [
        ("png", lambda vessels: Image.fromarray(vessels // 255)),
        ("png", lambda vessels: Image.fromarray(vessels > 0)),
        ("png", lambda vessels: Image.fromarray(vessels.astype(np.uint16) * 257)),
        ("png", lambda vessels: Image.fromarray(np.dstack([np.full_like(vessels, 255)] * 3 + [vessels]))),
        ("tif", lambda vessels: Image.fromarray(vessels).convert("RGB")),
        ("jpg", Image.fromarray),
        ("gif", palette_gif),
    ],
)
def test_label_encodings_read_alike(drawn, tmp_path, suffix, convert):
    drawn.files(tmp_path, ["left eye"], "Images/{}.png")
    vessels = drawn.eye("left eye")[1]
    (tmp_path / "masks").mkdir()
    convert(vessels).save(tmp_path / f"masks/Left Eye_label.{suffix}")
    assert np.array_equal(own_set(tmp_path).loaders["left eye"]().labels.values, vessels > 0)


def test_photograph_is_turned_upright(drawn, tmp_path):
    image = drawn.eye("a")[0]
    exif = Image.Exif()
    exif[0x0112] = 6
    drawn.save(drawn.own(tmp_path, ["a"]) / "images/a.png", np.rot90(image), exif=exif)
    assert np.array_equal(own_set(tmp_path).loaders["a"]().image, image)


def test_own_names_that_hold_each_other_are_kept_apart(drawn, tmp_path):
    names = ["1", "11", "1_1", "eye_1"]
    cases = own_set(drawn.files(tmp_path, names, "images/{}.png", "labels/{}_gt.png", "fov/{}.png"))
    for name in names:
        assert np.array_equal(cases.loaders[name]().labels.values, drawn.eye(name)[1] > 0)


def test_own_photograph_without_a_label_is_refused(drawn, tmp_path):
    (drawn.own(tmp_path, ["a", "b"]) / "labels/b.png").unlink()
    with pytest.raises(InputError, match="no label for b"):
        own_set(tmp_path)


def test_partial_set_says_so(drawn, tmp_path):
    (drawn.stare(tmp_path) / "labels-ah/im0044.ah.ppm.gz").unlink()
    cases, _ = load(tmp_path, "stare")
    assert cases.title == "STARE (19 of 20 test images)"
    assert not cases.standard
    assert "im0044" in cases.notes[0]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("version https://git-lfs.github.com/spec/v1\n"), "Git LFS pointer"),
        (lambda path: path.write_bytes(path.read_bytes()[:-60]), "cut off"),
        (lambda path: path.write_bytes(b""), "cut off"),
        (lambda path: Image.new("L", (50, 40)).save(path), "is 50×40 px but should be 112×104"),
        (lambda path: Image.new("L", (112, 104)).save(path), "marks 0%"),
        (lambda path: Image.new("L", (112, 104), 255).save(path), "marks 100%"),
        (lambda path: Image.linear_gradient("L").resize((112, 104)).save(path), "not a two-tone mask"),
        (lambda path: Image.new("L", (112, 104)).save(path.with_suffix(".png")), "differ"),
    ],
)
def test_spoilt_label_is_named(drawn, tmp_path, spoil, message):
    spoil(drawn.drive(tmp_path) / "test/1st_manual/03_manual1.gif")
    with pytest.raises(InputError, match=f"03_manual1.gif.*{message}"):
        load(tmp_path)


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_cut_off_archive_is_named(drawn, tmp_path, kind):
    shutil.make_archive(tmp_path / "data/stare", kind, drawn.stare(tmp_path / "unpacked"))
    archive = tmp_path / f"data/stare.{kind}"
    archive.write_bytes(archive.read_bytes()[: archive.stat().st_size // 2])
    with pytest.raises(InputError, match=f"stare.{kind}.* is cut off"):
        load(tmp_path / "data", "stare")


def test_field_of_view_ignores_a_caption_and_fills_a_cropped_frame(drawn):
    image, _, fov = drawn.eye("a")
    image[2:5, 2:20] = 255
    assert np.mean(derive_fov(image) == (fov > 0)) > 0.98
    assert derive_fov(image[25:80, 30:85]).all()


def test_field_of_view_has_no_black_wedges_beside_the_orientation_tab():
    photograph = skimage.data.retina()
    fov, black = derive_fov(photograph), photograph[..., 0] < 10
    assert np.mean(fov == ~black) > 0.99
    assert np.sum((fov & black)[100:330, 1050:1300]) < 500


@pytest.mark.parametrize(("key", "masks"), [("stare", "STARE_lwnet"), ("chase", "CHASE_DB1_lwnet")])
def test_derived_field_of_view_agrees_with_published_masks(real_data, key, masks):
    if not (real_data / "fov_masks").exists():
        pytest.skip("FUNDUS_DATA has no fov_masks")
    _, cases = load(real_data, key, "all")
    assert len(cases) == len(PUBLIC_SETS[key].names("all"))
    for case in cases:
        published = (
            np.asarray(Image.open(real_data / "fov_masks" / masks / f"{case.name}.gif").convert("L")) > 127
        )
        assert 2 * np.sum(case.fov & published) / (case.fov.sum() + published.sum()) >= 0.99
