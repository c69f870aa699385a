"""Three numbers for red, green and blue."""

Colour = tuple[float, float, float]
CHANNELS = RED, GREEN, BLUE = 0, 1, 2


def blend(a: Colour, b: Colour, t: float) -> Colour:
    red, green, blue = (start + (end - start) * t for start, end in zip(a, b, strict=True))
    return red, green, blue
