"""The paper works in pixels of a DRIVE image; this scale gives its eye the size of a real one."""

WIDTH_PX, HEIGHT_PX = 565, 584
PIXEL_MM = 0.03222
