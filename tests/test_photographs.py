"""A photograph and its field are the same, however the file was saved and whatever lies round it."""

import io

import cv2
import imagecodecs
import numpy as np
import pydicom
import pytest
import tifffile
from PIL import Image, ImageOps

from synth_fundus import generate
from synth_fundus.files import decoding
from synth_fundus.files.errors import InputError
from synth_fundus.files.field import derive_fov, find_field, is_whole_field
from synth_fundus.files.photographs import read_photograph


@pytest.fixture(scope="module")
def eye():
    return generate(0, 1, size=(300, 360), aperture_fill=0.95, exposure=1, vignetting=0.9, jpeg_share=0)


def deep(image, bits):
    return np.rint(image * ((2**bits - 1) / 255)).astype(np.uint16)


def tiff(pixels, **options):
    return lambda path, image: tifffile.imwrite(path, pixels(image), **{"photometric": "rgb", **options})


def encoded(encode):
    return lambda path, image: path.write_bytes(encode(image))


def pillow(**options):
    return lambda path, image: Image.fromarray(image).save(path, **options)


def planar(pixels):
    return np.moveaxis(pixels, 2, 0)


def thumbnail_first(path, image):
    Image.fromarray(image[::4, ::4]).save(path, save_all=True, append_images=[Image.fromarray(image)])


def dicom(path, pixels, kind="RGB", bits=8):
    data = pydicom.Dataset()
    data.SOPClassUID = pydicom.uid.OphthalmicPhotography8BitImageStorage
    data.set_pixel_data(pixels, kind, bits)
    data.save_as(path, enforce_file_format=True)


SAVED = {
    "10.png": encoded(lambda image: imagecodecs.png_encode(deep(image, 10))),
    "16.png": encoded(lambda image: imagecodecs.png_encode(deep(image, 16))),
    "shifted.png": encoded(lambda image: imagecodecs.png_encode(image.astype(np.uint16) << 4)),
    "8in16.png": encoded(lambda image: imagecodecs.png_encode(image.astype(np.uint16))),
    "alpha.png": encoded(
        lambda image: imagecodecs.png_encode(cv2.cvtColor(deep(image, 12), cv2.COLOR_RGB2RGBA))
    ),
    "12.jp2": encoded(lambda image: imagecodecs.jpeg2k_encode(deep(image, 12), 0, codecformat="jp2")),
    "12.ppm": lambda path, image: cv2.imwrite(path, deep(image, 12)[..., ::-1]),
    "14.tif": tiff(lambda image: deep(image, 14), compression="lzw", byteorder=">"),
    "planar.tif": tiff(lambda image: planar(deep(image, 12)), planarconfig="separate"),
    "float.tif": tiff(lambda image: np.float32(image / 255)),
    "float255.tif": tiff(lambda image: planar(np.float64(image)), planarconfig="separate"),
    "imagej.tif": tiff(
        lambda image: planar(deep(image, 16)), imagej=True, photometric=None, metadata={"axes": "CYX"}
    ),
    "cmyk.tif": lambda path, image: Image.fromarray(image).convert("CMYK").save(path),
    "thumbnail.tif": thumbnail_first,
    "lossless.webp": pillow(lossless=True),
    "8.jp2": pillow(),
    "misnamed.jpg": pillow(format="PNG"),
    "IM0001": dicom,
    "12.dcm": lambda path, image: dicom(path, deep(image, 12), bits=12),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_lossless_form_reads_as_the_clean_photograph(eye, tmp_path, name):
    SAVED[name](tmp_path / name, eye.image)
    assert np.array_equal(read_photograph(tmp_path / name).image, eye.image)


def test_an_opened_pillow_image_keeps_its_bits_and_a_hot_pixel_sets_no_range(eye, tmp_path):
    pixels = deep(eye.image, 10)
    pixels[0, 0], pixels[-9:] = (0, 60_000, 0), 65_535
    cv2.imwrite(tmp_path / "eye.png", pixels[..., ::-1])
    assert np.array_equal(read_photograph(Image.open(tmp_path / "eye.png")).image[1:-9], eye.image[1:-9])


def test_inverted_grey_is_turned_back(eye, tmp_path):
    green = eye.image[..., 1].copy()
    dicom(tmp_path / "a.dcm", ~green, "MONOCHROME1")
    tifffile.imwrite(tmp_path / "a.tif", ~green, photometric="miniswhite")
    for path in tmp_path.iterdir():
        assert np.array_equal(read_photograph(path).image, np.dstack([green] * 3))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_exif_is_applied(eye, tmp_path, orientation, suffix):
    picture = Image.fromarray(eye.image[100:120, 100:130])
    picture.getexif()[274] = orientation
    picture.save(tmp_path / f"eye.{suffix}", exif=picture.getexif())
    assert np.array_equal(read_photograph(tmp_path / f"eye.{suffix}").image, ImageOps.exif_transpose(picture))


def test_transparent_pixels_are_black(eye):
    pixels = np.dstack([eye.image | (255 - 255 * eye.fov)[..., None], 255 * eye.fov])
    for photograph in (pixels, pixels / 255, Image.fromarray(pixels)):
        assert np.array_equal(read_photograph(photograph).image, eye.image * eye.fov[..., None])


def test_what_is_not_one_photograph_of_a_usable_size_is_refused(eye, tmp_path, monkeypatch):
    tifffile.imwrite(tmp_path / "stack.tif", np.stack([eye.image] * 2))
    dicom(tmp_path / "film.dcm", np.stack([eye.image] * 2))
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match=f"{path.name} holds 2 pictures"):
            read_photograph(path)
    monkeypatch.setattr(decoding, "MAX_PIXELS", eye.fov.size - 1)
    for name in ("16.png", "float.tif", "lossless.webp", "IM0001"):
        SAVED[name](tmp_path / name, eye.image)
        with pytest.raises(InputError, match="scale it down"):
            read_photograph(tmp_path / name)


def on_surround(eye, colour):
    return np.where(eye.fov[..., None] > 0, eye.image, np.uint8(colour))


def as_jpeg(image):
    Image.fromarray(image).save(file := io.BytesIO(), "JPEG", quality=85)
    return np.asarray(Image.open(file))


def captioned(image, colour):
    image = image.copy()
    for x, y in ((2, 16), (2, 34), (280, 16), (2, 292), (280, 292)):
        cv2.putText(image, "OD 2031", (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.55, colour, 2)
    return image


def padded(image, level, rows=(20, 20), columns=(20, 20)):
    return np.pad(image, (rows, columns, (0, 0)), constant_values=level)


def noisy(image):
    return (image + np.random.default_rng(0).normal(0, 3, image.shape)).clip(0, 255).astype(np.uint8)


SURROUNDINGS = {  # each with the top and left margin that it adds
    **{
        f"grey {level}": (lambda eye, level=level: on_surround(eye, level), 0, 0)
        for level in (30, 60, 128, 255)
    },
    "blue": (lambda eye: on_surround(eye, (30, 60, 160)), 0, 0),
    "white, JPEG": (lambda eye: as_jpeg(on_surround(eye, 255)), 0, 0),
    "scanned": (lambda eye: noisy(on_surround(eye, 200)), 0, 0),
    "margin": (lambda eye: padded(eye.image, 255), 20, 20),
    "margin, JPEG": (lambda eye: as_jpeg(padded(eye.image, 255)), 20, 20),
    "thin grey margin": (lambda eye: padded(eye.image, 128, (2, 2), (2, 2)), 2, 2),
    "strip below": (lambda eye: padded(eye.image, 255, (0, 70), (0, 0)), 0, 0),
    "page": (lambda eye: captioned(padded(eye.image, 250, (320, 500), (200, 150)), (0, 0, 0)), 320, 200),
    "white in a black window": (lambda eye: padded(on_surround(eye, 255), 0, (60, 60), (60, 60)), 60, 60),
    "grey on a white page": (lambda eye: padded(on_surround(eye, 128), 255), 20, 20),
    "text": (lambda eye: captioned(eye.image, (255, 255, 255)), 0, 0),
    "text on white": (lambda eye: captioned(on_surround(eye, 255), (0, 0, 0)), 0, 0),
    "label": (lambda eye: cv2.rectangle(eye.image.copy(), (4, 250), (75, 296), (255, 255, 255), -1), 0, 0),
}


@pytest.mark.parametrize("name", SURROUNDINGS)
def test_the_field_is_found_whatever_lies_round_it(eye, name):
    make, top, left = SURROUNDINGS[name]
    field = derive_fov(make(eye))
    expected = np.zeros_like(field)
    expected[top : top + 300, left : left + 360] = eye.fov
    assert np.count_nonzero(field != expected) < 0.02 * eye.fov.sum()


def test_a_margin_leaves_just_the_frame_and_its_field(eye):
    field = find_field(padded(eye.image, 255))
    assert field.frame == np.s_[20:320, 20:380]
    assert np.array_equal(field.mask[field.frame], derive_fov(eye.image))


def test_a_field_is_whole_if_it_spans_its_aperture(eye):
    fov = eye.fov > 0
    assert all(map(is_whole_field, (fov, fov[70:230], fov[:, 60:])))
    assert not any(map(is_whole_field, (fov[:150, :180], fov[100:200, 100:200], fov[100:200, 250:])))
