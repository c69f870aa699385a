"""The one decoder: from a file to its pixels, with all their bits."""

import math
from typing import IO, NamedTuple

import cv2
import numpy as np
from PIL import ExifTags, Image

from .errors import InputError
from .stored_file import DataFile

# With these limits, `predict` stays under 2 GB.
MAX_PIXELS, MAX_BYTES = 89_000_000, 360_000_000
READ_SUFFIXES = {
    *(".avif", ".bmp", ".dcm", ".dicom", ".gif", ".j2k", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg"),
    *(".jpx", ".npy", ".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"),
}
# Pictures too, which are refused by name and not passed over.
_UNREAD_SUFFIXES = {".arw", ".cr2", ".cr3", ".dng", ".heic", ".heif", ".jxl", ".nef", ".orf", ".raf", ".rw2"}
PICTURE_SUFFIXES = READ_SUFFIXES | _UNREAD_SUFFIXES

_TIFF_MAGIC = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_DICOM_MAGIC, _DICOM_MAGIC_AT, _HEADER_BYTES = b"DICM", 128, 132
_PNG_DEPTH_AT = 24
_STRIP_ROWS = 256
UPRIGHT = 1


class Picture(NamedTuple):
    pixels: np.ndarray  # as stored: H×W, or H×W×C for grey and alpha, RGB or RGBA
    orientation: int = UPRIGHT  # EXIF's code
    palette: np.ndarray | None = None  # RGB or RGBA rows, if the pixels are indices

    def colours(self) -> np.ndarray:
        return self.pixels if self.palette is None else self.palette[self.pixels]


def turned(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """Stored pixels as a viewer shows them under this EXIF orientation."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    rows, columns = (-1 if orientation in codes else 1 for codes in ((3, 4, 7, 8), (2, 3, 6, 7)))
    return np.ascontiguousarray(pixels[::rows, ::columns])


def is_picture(stream: IO[bytes]) -> bool:
    """By its content, whatever its name."""
    header = stream.read(_HEADER_BYTES)
    if header.startswith(_TIFF_MAGIC) or header[_DICOM_MAGIC_AT:] == _DICOM_MAGIC:
        return True
    try:
        return bool(Image.open(stream))
    except Image.UnidentifiedImageError:
        return False


def decode(file: DataFile) -> Picture:
    name = str(file.path)
    with file.open() as stream:
        header = stream.read(_HEADER_BYTES)
        stream.seek(0)
        if file.suffix in _UNREAD_SUFFIXES:
            raise InputError(f"{name} is in a format that is not read; export it as PNG, TIFF or JPEG")
        if header[_DICOM_MAGIC_AT:] == _DICOM_MAGIC:
            return _decode_dicom(stream, name)
        if header.startswith(_TIFF_MAGIC):
            return _decode_tiff(stream, name)
        if file.suffix == ".npy":
            return from_array(np.load(stream).squeeze(), name)
        try:
            image = Image.open(stream)
        except Image.DecompressionBombError:
            raise _too_large(name) from None
        except Image.UnidentifiedImageError:
            if file.suffix in READ_SUFFIXES:
                raise  # as damage
            raise InputError(f"{name} is in no known format; save it as PNG or JPEG") from None
        if image.format != "MPO":  # a camera's JPEG, whose further frames are previews
            _require_one(getattr(image, "n_frames", 1), name)
        is_deep_png = image.format == "PNG" and header[_PNG_DEPTH_AT] == 16
        if image.mode not in ("RGB", "RGBA") or not (is_deep_png or image.format in ("JPEG2000", "PPM")):
            return from_pillow(image, name)
        _check_size(image.size, 2 * len(image.mode) * math.prod(image.size), name)
        orientation = _orientation(image)
        del image  # reading a PNG's EXIF has decoded a copy
        return Picture(_decode_deep_colour(stream), orientation)


def from_array(pixels: np.ndarray, name: str) -> Picture:
    if pixels.dtype.kind not in "buif" or pixels.ndim < 2 or pixels.shape[2:] not in [(), (3,), (4,)]:
        raise InputError(f"{name} holds {pixels.dtype} {pixels.shape}; give numbers in H×W, H×W×3 or H×W×4")
    _check_size(pixels.shape[:2], pixels.nbytes, name)
    return Picture(pixels)


def from_pillow(image: Image.Image, name: str) -> Picture:
    _check_size(image.size, 0, name)
    image.load()  # Pillow turns a TIFF upright in this step, and then drops its orientation
    mode, palette = image.mode, None
    if mode == "P":
        swatches = image.crop((0, 0, 256, 1))  # keeps the palette and its transparency
        swatches.frombytes(bytes(range(256)))
        palette = np.asarray(swatches.convert("RGBA" if image.has_transparency_data else "RGB"))[0]
    elif mode not in ("1", "L", "LA", "F") and not mode.startswith("I"):
        mode = "RGBA" if image.has_transparency_data else "RGB"

    def strip(top: int) -> np.ndarray:
        part = image.crop((0, top, image.width, min(top + _STRIP_ROWS, image.height)))
        return np.asarray(part if part.mode == mode else part.convert(mode))

    # In strips, since Pillow makes two further copies of whatever it hands to NumPy.
    first = strip(0)
    pixels = np.empty((image.height, *first.shape[1:]), first.dtype.newbyteorder("="))
    for top in range(0, image.height, _STRIP_ROWS):
        pixels[top : top + _STRIP_ROWS] = strip(top) if top else first
    return Picture(pixels, _orientation(image), palette)


def _orientation(image: Image.Image) -> int:
    code = image.getexif().get(ExifTags.Base.Orientation, UPRIGHT)
    return int(code) if code in range(2, 9) else UPRIGHT


def _decode_deep_colour(stream: IO[bytes]) -> np.ndarray:
    """Pillow would keep only the high byte of each value."""
    stream.seek(0)
    pixels = cv2.imdecode(np.frombuffer(stream.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    return cv2.cvtColor(
        pixels, cv2.COLOR_BGR2RGB if pixels.shape[2] == 3 else cv2.COLOR_BGRA2RGBA, dst=pixels
    )


def _decode_tiff(stream: IO[bytes], name: str) -> Picture:
    """Its largest page. The others are thumbnails, or the levels of a pyramid."""
    import tifffile

    with tifffile.TiffFile(stream, name="picture.tif") as tiff:
        areas = [series.keyframe.imagelength * series.keyframe.imagewidth for series in tiff.series]
        series = tiff.series[areas.index(max(areas))]
        page, axes = series.keyframe, series.get_axes(squeeze=True)
        channels = math.prod(series.sizes.get(axis, 1) for axis in ("sample", "channel"))
        _require_one(areas.count(max(areas)) * series.size // (max(areas) * channels), name)
        _check_size((page.imagelength, page.imagewidth), series.nbytes, name)
        pixels = series.asarray(squeeze=True)
        pixels = np.moveaxis(pixels, (axes.index("Y"), axes.index("X")), (0, 1))
        kind, palette = page.photometric.name, None
        if kind == "PALETTE":
            pixels, palette = pixels.astype(np.uint16 if pixels.itemsize > 1 else np.uint8), page.colormap.T
            palette = (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)
        elif kind == "MINISWHITE":
            pixels = pixels.max() - pixels if pixels.dtype.kind == "f" else ~pixels
        elif kind == "SEPARATED" and pixels.dtype == np.uint8:
            pixels = np.asarray(Image.frombytes("CMYK", pixels.shape[1::-1], pixels.tobytes()).convert("RGB"))
        elif channels > 4 or not (
            kind in ("RGB", "MINISBLACK") or (kind == "YCBCR" and "JPEG" in page.compression.name)
        ):
            raise InputError(f"{name} holds {channels} channels of {kind}; save it as RGB or grey")
        return Picture(pixels, int(page.tags.valueof("Orientation", UPRIGHT)), palette)


def _decode_dicom(stream: IO[bytes], name: str) -> Picture:
    import pydicom
    from pydicom.pixels import apply_color_lut, pixel_array

    header = pydicom.dcmread(stream, stop_before_pixels=True)
    if "Rows" not in header:
        raise InputError(f"{name} is a DICOM file without a picture; leave it out")
    _require_one(int(header.get("NumberOfFrames") or 1), name)
    size = header.Rows, header.Columns
    # Counted threefold, since pydicom works on copies.
    _check_size(size, 3 * math.prod(size) * header.SamplesPerPixel * header.BitsAllocated // 8, name)
    try:
        pixels = pixel_array(stream)
    except (RuntimeError, NotImplementedError) as error:
        raise InputError(
            f"{name} cannot be decoded as {header.file_meta.TransferSyntaxUID.name}; "
            "export it without compression, or install python-gdcm"
        ) from error
    if header.PhotometricInterpretation == "PALETTE COLOR":
        pixels = apply_color_lut(pixels, header)
    return Picture(
        2**header.BitsStored - 1 - pixels if header.PhotometricInterpretation == "MONOCHROME1" else pixels
    )


def _require_one(count: int, name: str) -> None:
    if count > 1:
        raise InputError(f"{name} holds {count} pictures; save each as a file of its own")


def _check_size(size: tuple[int, ...], byte_count: int, name: str) -> None:
    if math.prod(size) > MAX_PIXELS or byte_count > MAX_BYTES:
        raise _too_large(name)
    if not math.prod(size):
        raise InputError(f"{name} has no pixels; leave it out")


def _too_large(name: str) -> InputError:
    return InputError(
        f"{name} has more than {MAX_PIXELS // 10**6} million pixels, or takes more than "
        f"{MAX_BYTES // 10**6} MB to decode; scale it down"
    )
