"""Drawn pictures that are no retina, and the ill-treatment that they share with retinas in training.

Pictures are float32 RGB from 0 to 255. The ranges are guesses, wider than real pictures vary.
"""

import string

import cv2
import numpy as np
from numpy.random import Generator

SIDE_PX = 224
FUNDUS_COLOUR = np.array([200, 100, 50], np.float32)
_Y, _X = np.mgrid[:SIDE_PX, :SIDE_PX].astype(np.float32)


def lookalike(random: Generator, tissue: np.ndarray) -> np.ndarray:
    """Shapes, lines, patterns and text on some ground, which may be `tissue`: a retina without vessels."""
    ground = random.integers(4)
    picture = tissue.copy() if ground == 0 else _texture(random) if ground == 1 else _shaded(random)
    if ground == 0:  # bare tissue is what a dense cataract leaves of a retina
        _shapes(picture, random)
    layers = (_shapes, _shapes, _shapes, _pattern, _pattern, _strokes, _text, _blotches, _specks)
    for index in random.integers(len(layers), size=random.choice(4, p=(0.1, 0.45, 0.3, 0.15))):
        layers[index](picture, random)
    if random.random() < 0.4:
        picture = _warped(picture, random, _between(random, 1, 15))
    if random.random() < 0.5:
        picture *= 1 + _between(random, 0.01, 0.2) * _clouds(random)[..., None]
    if random.random() < 0.35:
        picture = (picture.mean(axis=2, keepdims=True) / 255 + random.uniform(0.1, 0.7)) * FUNDUS_COLOUR
    return picture


def cluttered(retina: np.ndarray, random: Generator) -> np.ndarray:
    """With blotches, specks, streaks or a caption, since real disease goes beyond the generator's."""
    picture = retina.astype(np.float32)
    if random.random() < 0.4:
        _blotches(picture, random)
    if random.random() < 0.3:
        _specks(picture, random)
    if random.random() < 0.15:
        _streaks(picture, random)
    if random.random() < 0.05:
        _text(picture, random, lines=1)
    return picture


def ill_treated(picture: np.ndarray, random: Generator) -> np.ndarray:
    """uint8. Both kinds of picture get this, so that colour, sharpness and noise do not tell them apart."""
    picture = picture.clip(0, 255).astype(np.float32)
    if random.random() < 0.3:
        picture = picture * np.exp(_between(random, 0.1, 0.5) * _clouds(random, 3))[..., None]
    if random.random() < 0.2:
        picture += random.uniform(0.2, 0.7) * (np.float32(cv2.mean(picture)[:3]) - picture)
    if random.random() < 0.4:
        picture = cv2.GaussianBlur(picture, (0, 0), _between(random, 0.4, 2))
    mix = np.diag(np.exp(random.normal(0, 0.2, 3) + random.uniform(-0.9, 0.3)))
    if (choice := random.random()) < 0.2:
        mix = np.tile(random.dirichlet((1, 3, 0.5)), (3, 1))
    elif choice < 0.3:
        mix = mix[random.permutation(3)]
    noise = random.standard_normal(picture.shape, np.float32)
    image = cv2.addWeighted(
        cv2.transform(picture, mix), 1, noise, _between(random, 0.1, 3), 0, dtype=cv2.CV_8U
    )
    if random.random() < 0.1:
        image = np.dstack([cv2.createCLAHE(random.uniform(1, 4)).apply(each) for each in cv2.split(image)])
    if random.random() < 0.15:
        packed = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(50, 95))])[1]
        image = cv2.imdecode(packed, cv2.IMREAD_COLOR)
    return image


def _between(random: Generator, low: float, high: float) -> float:
    """Evenly in the logarithm."""
    return low * (high / low) ** random.random()


def _clouds(random: Generator, cells: int = 0) -> np.ndarray:
    """Smooth noise of about unit deviation: with so many cells across, or else of mixed scales."""
    counts = [cells] if cells else [round(_between(random, 2, SIDE_PX)) for _ in range(random.integers(1, 4))]
    octaves = [
        cv2.resize(
            random.standard_normal((count, count), np.float32), _X.shape, interpolation=cv2.INTER_CUBIC
        )
        for count in counts
    ]
    return np.sum(octaves, axis=0) / len(octaves) ** 0.5


def _colour(random: Generator) -> np.ndarray:
    return (random.uniform(10, 250) * np.exp(random.normal(0, random.uniform(0, 0.6), 3))).astype(np.float32)


def _shaded(random: Generator) -> np.ndarray:
    rim = np.hypot(_X / SIDE_PX - 0.5, _Y / SIDE_PX - 0.5) ** 2
    shade = (
        _between(random, 0.003, 0.3) * _clouds(random, 3) - random.uniform(0, 3) * random.integers(2) * rim
    )
    return np.exp(shade)[..., None] * _colour(random)


def _texture(random: Generator) -> np.ndarray:
    grain = _clouds(random)
    if random.random() < 0.4:  # a net of ridges or cracks
        grain = (np.minimum(np.abs(grain) * _between(random, 1, 5), 1) - 0.5) * random.choice((-2, 2)).item()
    if random.random() < 0.4:  # fur or wood
        turn = cv2.getRotationMatrix2D((0, 0), random.uniform(0, 180), 1) * [
            [1],
            [_between(random, 0.05, 0.5)],
        ]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        grain = cv2.warpAffine(grain, turn, _X.shape, flags=flags, borderMode=cv2.BORDER_REFLECT)
    tint = 1 + random.normal(0, _between(random, 0.02, 1), 3).astype(np.float32)
    return _colour(random) * (1 + _between(random, 0.03, 0.6) * grain[..., None] * tint)


def _warped(picture: np.ndarray, random: Generator, reach_px: float) -> np.ndarray:
    cells = int(random.integers(3, 12))
    x, y = (each + reach_px * _clouds(random, cells) for each in (_X, _Y))
    return cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def _paint(picture: np.ndarray, cover: np.ndarray, paint: np.ndarray) -> None:
    picture += cover[..., None] * (paint - picture)


def _place(random: Generator) -> list[int]:
    return random.integers(0, SIDE_PX, 2).tolist()


def _shapes(picture: np.ndarray, random: Generator) -> None:
    """Things that hide each other, as in most photographs."""
    for _ in range(random.integers(1, 5)):
        cover, usual = np.zeros(_X.shape, np.uint8), _between(random, 3, 60)
        for _ in range(round(_between(random, 1, 300 / usual))):
            centre, axes = _place(random), usual * np.exp(random.normal(0, 0.6, 2))
            angle, line = random.uniform(0, 180) * random.integers(2), random.choice((-1, -1, -1, 1, 2, 4))
            if random.random() < 0.5:
                cv2.ellipse(cover, centre, axes.astype(int).tolist(), angle, 0, 360, 255, line, cv2.LINE_AA)
            else:
                corners = cv2.boxPoints((centre, (2 * axes).tolist(), angle)).astype(np.int32)
                cv2.drawContours(cover, [corners], 0, 255, line, cv2.LINE_AA)
        soft = cv2.GaussianBlur(cover / np.float32(255), (0, 0), _between(random, 0.3, 3))
        _paint(picture, soft, _texture(random) if random.random() < 0.4 else _colour(random))


def _pattern(picture: np.ndarray, random: Generator) -> None:
    """Layers, rings or spokes, as in scans, irises and cloth."""
    x, y = (each - at for each, at in zip((_X, _Y), random.normal(SIDE_PX / 2, 30, 2).tolist(), strict=True))
    slope = random.normal(0, 0.5)
    place = (y + slope * x, np.hypot(x, y), 50 * np.arctan2(y, x))[random.integers(3)]
    place = (place + _between(random, 0.3, 10) * _clouds(random, 5)) / _between(random, 1.5, 25)
    levels = np.resize(random.random(random.choice((2, 3, 200))), 400)
    cover = np.interp(place, np.arange(-200, 200), levels).astype(np.float32)
    if random.random() < 0.5:
        cover *= _clouds(random, 3) > random.uniform(-1, 0.3)
    _paint(picture, cover * random.uniform(0.3, 1), _colour(random))


def _strokes(picture: np.ndarray, random: Generator) -> None:
    """Lines of even width that do not branch: hairs, scribbles and graphs."""
    cover, bend = np.zeros(_X.shape, np.uint8), _between(random, 0.01, 0.5)
    for _ in range(round(_between(random, 2, 40))):
        turns = np.convolve(random.normal(0, bend, random.integers(10, 90)), np.ones(5) / 3)
        heading = random.uniform(0, 2 * np.pi) + np.cumsum(turns)
        path = _place(random) + 3 * np.cumsum(np.column_stack([np.cos(heading), np.sin(heading)]), axis=0)
        cv2.polylines(
            cover, [(16 * path).astype(np.int32)], False, 255, random.integers(1, 3), cv2.LINE_AA, 4
        )
    _paint(picture, cover * np.float32(random.uniform(0.2, 1) / 255), _colour(random) * random.random())


def _text(picture: np.ndarray, random: Generator, lines: int = 20) -> None:
    cover, height = np.zeros(_X.shape, np.uint8), _between(random, 5, 30 if lines > 1 else 10)
    left, top = (each // 2 for each in _place(random))
    for line in range(lines):
        words = "".join(
            random.choice(list(string.ascii_letters + " " * 10), random.integers(4, 3 * lines + 9))
        )
        origin = left, round(top + 1.3 * line * height)
        cv2.putText(cover, words, origin, cv2.FONT_HERSHEY_SIMPLEX, height / 28, 255, 1, cv2.LINE_AA)
    _paint(picture, cover / np.float32(255), _colour(random))


def _blotches(picture: np.ndarray, random: Generator) -> None:
    """Ragged patches that are lighter or darker than their ground."""
    for _ in range(random.integers(1, 4)):
        (x, y), radius = _place(random), _between(random, 6, 45)
        depth = 1 - np.hypot(_X - x, _Y - y) / radius + random.uniform(0, 0.6) * _clouds(random)
        picture *= np.exp((depth * _between(random, 1, 6)).clip(0, 1)[..., None] * _tint(random, -0.9))


def _specks(picture: np.ndarray, random: Generator) -> None:
    """Swarms of them, more often light than dark."""
    swarms = (_clouds(random, int(random.integers(3, 12))) - random.uniform(0, 1)).clip(0, 1)
    specks = (_clouds(random, int(random.integers(30, 130))) - random.uniform(0, 1)).clip(0, 1)
    picture *= np.exp((swarms * specks)[..., None] * _tint(random, -0.6))


def _streaks(picture: np.ndarray, random: Generator) -> None:
    """Soft, pale bands."""
    bands = 1 - np.abs(_clouds(random, int(random.integers(3, 8)))) * _between(random, 2, 10)
    picture *= np.exp((bands.clip(0) * _clouds(random, 3).clip(0, 1))[..., None] * _tint(random, 0.2))


def _tint(random: Generator, darkest: float) -> np.ndarray:
    """In log intensity. On a retina, green changes most."""
    return random.uniform(darkest, 0.9) * random.uniform((0.2, 0.7, 0.3), 1).astype(np.float32)
