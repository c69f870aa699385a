"""How good a photograph is: whether a small vessel would show, all over its field.

One with a flare or a shadow that reaches into its field is at best usable.
The probe is judged as in a field 540 px across, so the quality is the same at any size.
"""

import numpy as np

from ..kernels.compiled import kernel
from ..kernels.numerics import length
from ..render.background import Background
from ..render.clarity import blur_px, grid_light, masking, toned_contrast
from ..render.photograph import Photograph
from ..render.staging import Instrument
from ..render.view import View

QUALITIES = ("good", "usable", "poor")
JUDGED_RADIUS_PX = 270
PROBE_RADIUS_MM, PROBE_ABSORBANCE = 0.025, 0.2
PROBES_ACROSS, PROBED_REACH = 15, 0.9  # the reach in aperture radii
WORST_SHARE = 0.2  # of the field, which may be worse than the grade
# The probe's contrast over noise from which a photograph is good, and usable. Set by eye on synthetic ones.
GOOD_CLARITY, USABLE_CLARITY = 4.2, 2.4


def quality(photograph: Photograph) -> int:
    clarity = probe_clarity(photograph)
    if clarity < USABLE_CLARITY:
        return QUALITIES.index("poor")
    lighting = photograph.scene.instrument.lighting
    is_marred = any(
        patch.strength and patch.x * patch.x + patch.y * patch.y < (1 + patch.radius) * (1 + patch.radius)
        for patch in (lighting.flare, lighting.shadow)
    )
    return QUALITIES.index("usable" if is_marred or clarity < GOOD_CLARITY else "good")


def probe_clarity(photograph: Photograph) -> float:
    clarities = np.empty(PROBES_ACROSS * PROBES_ACROSS)
    count = _probe(photograph.scene.instrument, photograph.view, photograph.background, clarities)
    return float(np.sort(clarities[:count])[int(WORST_SHARE * count)]) if count else 0.0


@kernel
def _probe(instrument: Instrument, view: View, background: Background, clarities: np.ndarray) -> int:
    """Returns how many probes lie in the field."""
    judged = JUDGED_RADIUS_PX / view.radius
    radius, count = PROBE_RADIUS_MM / view.mm_per_px * judged, 0
    for probe in range(len(clarities)):
        u = PROBED_REACH * (2 * (probe % PROBES_ACROSS) / (PROBES_ACROSS - 1) - 1)
        v = PROBED_REACH * (2 * (probe // PROBES_ACROSS) / (PROBES_ACROSS - 1) - 1)
        column, row = view.centre_x + u * view.radius, view.centre_y + v * view.radius
        if length(u, v) <= PROBED_REACH and 0 <= column < view.width and 0 <= row < view.height:
            light, veil = grid_light(instrument, background, column, row)
            apparent_radius = length(radius, blur_px(instrument.optics, u, v, view.mm_per_px / judged))
            contrast = toned_contrast(instrument, light, veil, -PROBE_ABSORBANCE) * radius / apparent_radius
            clarities[count] = contrast / masking(instrument.sensor.noise, light, veil, apparent_radius)
            count += 1
    return count
