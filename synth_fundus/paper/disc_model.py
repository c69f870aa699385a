"""The optic disc of Magnusson et al. (Eq. 4–7). Lengths are in 300ths of the image's width."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import Real, exp, log, unit

UNITS_PER_WIDTH = 300
NO_CONE = (0.0, 1.0)  # k and sigma_k
INVISIBLE_SHARE = 0.002  # of a plateau's height
RIPPLE_HEIGHT = 1.42  # each coordinate moves by up to 1


class ChannelModel(NamedTuple):
    """A plateau that rises from z - 1/a, with a cone of height k and width sigma_k on top."""

    z: Annotated[float, 0, 500]  # these limits hold the setting's, with the play of a drawn eye
    a: Annotated[float, 0.001, 2]
    sigma: Annotated[float, 1, 40]
    k: Annotated[float, 0, 300]
    sigma_k: Annotated[float, 0.5, 30]


class DiscModel(NamedTuple):
    red: ChannelModel
    green: ChannelModel
    blue: ChannelModel
    cone_x: Annotated[float, -3, 3] = 0.0  # from the plateau's centre
    cone_y: Annotated[float, -3, 3] = 0.0
    ripples: Annotated[int, 0, 20] = 0  # the paper's w; 0 for a round disc

    @classmethod
    def from_parameters(cls, numbers: Sequence[float]) -> "DiscModel":
        """A round disc, from the setting `disc_model`."""
        red, green, blue = (*numbers[:3], *NO_CONE), numbers[3:8], numbers[8:]
        return cls(ChannelModel(*red), ChannelModel(*green), ChannelModel(*blue))

    @property
    def parameters(self) -> tuple[float, ...]:
        """As the setting `disc_model` holds them."""
        return (*self.red[:3], *self.green, *self.blue)

    def colours(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """N×3 levels of red, green and blue at offsets from the disc's centre."""
        levels = np.empty((len(x), 3))
        _fill_colours(self, np.ascontiguousarray(x, float), np.ascontiguousarray(y, float), levels)
        return levels


# The authors' fit to a disc of DRIVE. Red has no cone.
PUBLISHED = DiscModel(
    red=ChannelModel(254.2, 0.0207, 11.96, *NO_CONE),
    green=ChannelModel(155.0, 0.0404, 13.39, 63.19, 8.05),
    blue=ChannelModel(90.9, 0.0461, 5.79, 2.09, 3.90),
)


@inline
def rippled_square(model: DiscModel, x: Real, y: Real) -> Real:
    """Eq. 5–6: the squared distance from the centre, each coordinate moved by cos(wφ)."""
    cos = unit(x, y)[0]
    previous, ripple = cos, 1.0
    for _ in range(model.ripples):  # Chebyshev's recurrence
        previous, ripple = ripple, 2 * cos * ripple - previous
    ripple *= model.ripples > 0
    return (x + ripple) * (x + ripple) + (y + ripple) * (y + ripple)


@inline
def plateau(channel: ChannelModel, square: Real) -> Real:
    """Eq. 4."""
    return channel.z - 1 / (channel.a + exp(-square / (channel.sigma * channel.sigma)))


@kernel
def plateau_radius(channel: ChannelModel) -> float:
    """Where the plateau is at half its height."""
    return channel.sigma * np.sqrt(log(2 + 1 / channel.a))


@inline
def plateau_reach(channel: ChannelModel) -> float:
    """Beyond this the plateau, ripples and all, is too low to show."""
    return channel.sigma * np.sqrt(log((1 + 1 / channel.a) / INVISIBLE_SHARE)) + RIPPLE_HEIGHT


@inline
def _level(channel: ChannelModel, square: Real, cone_square: Real) -> Real:
    """Eq. 7."""
    return plateau(channel, square) + channel.k * exp(-cone_square / (channel.sigma_k * channel.sigma_k))


@inline
def disc_colour(model: DiscModel, x: Real, y: Real) -> tuple[Real, Real, Real]:
    square = rippled_square(model, x, y)
    cone = (x - model.cone_x) * (x - model.cone_x) + (y - model.cone_y) * (y - model.cone_y)
    return (
        _level(model.red, square, cone),
        _level(model.green, square, cone),
        _level(model.blue, square, cone),
    )


@kernel
def _fill_colours(model: DiscModel, x: np.ndarray, y: np.ndarray, levels: np.ndarray) -> None:
    for point in range(len(x)):
        levels[point, 0], levels[point, 1], levels[point, 2] = disc_colour(model, x[point], y[point])
