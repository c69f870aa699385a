"""Which vessels are labelled, and the habits of whoever traces them. Fitted to the tuning images' labels."""

from ..kernels.streams import Stream
from ..scene.labelling import Labelling, Tracer

# Labels then hold about as much centreline as DRIVE's do, at its scale and noise.
VISIBLE_CLARITY = 1.15
LOOSEST_FOV = 0.013  # of its radius
# Tracers draw the core of a faint vessel. Of a clear one they take in the edge, as far as it is blurred.
FAINT_WIDENING_PX = -0.18
CLEAR_WIDENING_PX = (-0.35, 0.55)  # in a crisp photograph (HRF) and in a soft one (DRIVE)
CRISP_BLUR_UM, SOFT_BLUR_UM = 6.0, 15.0
HABIT_PX = 0.08  # one tracer draws up to this much wider or narrower than the rest


def draw_labelling(style: str, blur_um: float, stream: Stream) -> Labelling:
    tracer = _draw_tracer(blur_um, stream) if style == "traced" else None
    return Labelling(VISIBLE_CLARITY, thinnest_radius=0.0, tracer=tracer)


def _draw_tracer(blur_um: float, stream: Stream) -> Tracer:
    softness = min(max((blur_um - CRISP_BLUR_UM) / (SOFT_BLUR_UM - CRISP_BLUR_UM), 0.0), 1.0)
    crisp, soft = CLEAR_WIDENING_PX
    habit = stream.play(HABIT_PX)
    return Tracer(
        key=stream.key(),
        faint_widening_px=FAINT_WIDENING_PX + habit,
        clear_widening_px=crisp + (soft - crisp) * softness + habit,
        fov_margin=stream.uniform(0, LOOSEST_FOV),
    )
