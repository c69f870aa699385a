"""The colour, edge and texture of each kind of mark.

Those of blood, exudates and cotton-wool spots are fitted to IDRiD's tuning images. The others are estimates.
"""

from typing import NamedTuple

from ..scene.colour import Colour

BRIMFUL = 99.0  # a level that no mark reaches
BLOTCH_CONTRAST = 0.1  # people take what is fainter for a blotch of the fundus


class Style(NamedTuple):
    tint: Colour  # log intensity at strength 1
    tint_play: Colour = (0.0, 0.0, 0.0)  # from eye to eye, either way
    glow: Colour = (0.0, 0.0, 0.0)  # light that is added at strength 1, against the fundus's green
    # The width of the edge has a part in half-widths and a fixed part.
    softness: float = 1.0
    softness_mm: float = 0.0
    doming: float = 0.0  # the share of its depth that a mark has lost at its outline
    raggedness: float = 0.0  # broad bays and lobes of the outline, as a share of the radius
    # Mottling is a pattern of the retina, which neighbouring marks share.
    mottle: float = 0.0  # as a share of the depth
    mottle_mm: float = 0.1  # the size of its features
    crumbling_mm: float = 0.0  # how far it moves the outline
    # Grain is finer, and lies along the mark.
    grain: float = 0.0  # as a share of the depth
    grain_mm: tuple[float, float] = (0.04, 0.04)  # the length and width of its features
    fraying: float = 0.0  # how far it moves the mark's ends, as a share of the half-length
    opacity: float = 0.0  # how far the mark hides the vessels and the disc behind it
    choroid: float = 0.0  # how far the choroid's vessels show in it
    level: float = BRIMFUL  # fluid fills the mark to this share of the way from its middle to its top
    spares_disc: bool = True
    least_contrast: float = 0.0  # as a share of the light; a fainter mark has no label
    generosity: float = 0.0  # how far outside the true outline people trace, in widths of the edge


BLOOD, BLOOD_PLAY = (-0.16, -0.42, -0.25), (0.1, 0.0, 0.18)
MICROANEURYSM = Style(
    BLOOD, BLOOD_PLAY, softness=1.3, doming=0.15, raggedness=0.1, least_contrast=BLOTCH_CONTRAST
)
DOT = Style(
    BLOOD,
    BLOOD_PLAY,
    softness=1.3,
    doming=0.2,
    raggedness=0.4,
    mottle=0.35,
    mottle_mm=0.06,
    crumbling_mm=0.025,
    least_contrast=BLOTCH_CONTRAST,
    generosity=0.05,
)
BLOT = Style(
    BLOOD,
    BLOOD_PLAY,
    softness=0.65,
    softness_mm=0.11,
    doming=0.3,
    raggedness=0.35,
    mottle=0.4,
    mottle_mm=0.11,
    crumbling_mm=0.06,
    grain=0.3,
    grain_mm=(0.06, 0.04),
    fraying=0.1,
    least_contrast=BLOTCH_CONTRAST,
)
FLAME = BLOT._replace(
    raggedness=0.3, mottle=0.3, grain=0.35, grain_mm=(0.3, 0.04), fraying=0.25, spares_disc=False
)
CLOT = Style(
    (-0.36, -0.85, -0.4),
    BLOOD_PLAY,
    softness=0.45,
    softness_mm=0.06,
    doming=0.5,
    raggedness=0.4,
    mottle=0.2,
    mottle_mm=0.35,
    crumbling_mm=0.1,
    opacity=0.95,
    spares_disc=False,
    generosity=0.05,
)
POOL = CLOT._replace(softness=0.08, doming=0.3, raggedness=0.12, mottle=0.06, crumbling_mm=0.03, level=0.3)
SPROUT = Style((-0.11, -0.4, -0.22), softness=0.8, mottle=0.5, mottle_mm=0.15, spares_disc=False)
SHUNT = SPROUT._replace(spares_disc=True)
FIBROSIS = Style(
    (0.16, 0.45, 0.65),
    (0.04, 0.0, 0.15),
    softness=1.0,
    doming=0.4,
    raggedness=0.35,
    mottle=0.25,
    mottle_mm=0.3,
    grain=0.2,
    grain_mm=(0.5, 0.07),
    fraying=0.15,
    opacity=0.7,
    spares_disc=False,
)

EXUDATE = Style(
    (0.25, 0.62, 0.35),
    (0.05, 0.0, 0.35),
    glow=(0.0, 0.0, 0.06),
    softness=0.22,
    softness_mm=0.05,
    doming=0.3,
    raggedness=0.4,
    mottle=0.25,
    mottle_mm=0.07,
    crumbling_mm=0.05,
    grain=0.2,
    grain_mm=(0.03, 0.03),
    opacity=0.5,
    least_contrast=BLOTCH_CONTRAST,
)
# Light that thick exudate scatters into the retina round it.
HALO = Style((0.05, 0.13, 0.04), softness=1.6, doming=0.2, raggedness=0.2, mottle=0.4, mottle_mm=0.07)
COTTON_WOOL = Style(
    (0.13, 0.42, 0.5),
    (0.05, 0.0, 0.25),
    softness=0.8,
    softness_mm=0.09,
    doming=0.3,
    raggedness=0.3,
    mottle=0.3,
    mottle_mm=0.13,
    crumbling_mm=0.04,
    grain=0.2,
    grain_mm=(0.1, 0.04),
    fraying=0.12,
    opacity=0.75,
    least_contrast=BLOTCH_CONTRAST,
)

DRUSE = Style((0.13, 0.25, 0.1), (0.03, 0.0, 0.08), softness=1.2, doming=0.15, raggedness=0.2, mottle=0.2)
SCAR = Style(
    (0.17, 0.32, 0.32),
    softness=0.5,
    raggedness=0.2,
    mottle=0.4,
    mottle_mm=0.12,
    crumbling_mm=0.03,
    choroid=0.3,
)
ATROPHY = Style(
    (0.24, 0.45, 0.45),
    (0.04, 0.0, 0.15),
    softness=0.05,
    softness_mm=0.09,
    raggedness=0.2,
    mottle=0.25,
    mottle_mm=0.2,
    crumbling_mm=0.09,
    grain=0.15,
    grain_mm=(0.06, 0.06),
    choroid=0.7,
)
PIGMENT = Style(
    (-0.62, -0.52, -0.3),
    softness=0.5,
    softness_mm=0.04,
    raggedness=0.5,
    mottle=0.6,
    mottle_mm=0.07,
    crumbling_mm=0.05,
    grain=0.3,
)

GLINT = Style(
    (0.1, 0.3, 0.35),
    glow=(0.0, 0.0, 0.14),
    softness=0.9,
    doming=0.2,
    raggedness=0.35,
    mottle=0.6,
    mottle_mm=0.08,
    crumbling_mm=0.06,
    grain=0.5,
    grain_mm=(0.07, 0.025),
    fraying=0.1,
)
BRIGHT_DUST = Style(
    (0.0, 0.0, 0.0), glow=(0.12, 0.17, 0.26), softness=0.6, doming=0.3, raggedness=0.06, spares_disc=False
)
DARK_DUST = Style(
    (-0.5, -0.45, -0.36), (0.1, 0.0, 0.15), softness=2.0, doming=0.45, raggedness=0.1, spares_disc=False
)
