"""The text that a camera may burn into its frame, and its letters."""

from ..settings.checks import refusal

GLYPH_HEIGHT, GLYPH_WIDTH = 5, 3
MAX_LINES, MAX_LINE_LENGTH = 3, 12
# An octal digit for each row, from the top. A font of our own is the same with every version of OpenCV.
GLYPHS = {
    **{"0": "75557", "1": "26227", "2": "71747", "3": "71717", "4": "55711"},
    **{"5": "74717", "6": "74757", "7": "71222", "8": "75757", "9": "75717"},
    **{"O": "25552", "D": "65556", "S": "34216", "I": "72227", "L": "44447", "R": "65655"},
    **{"-": "00700", ":": "02020", "/": "11244", " ": "00000"},
}


def check_caption(caption: object) -> str:
    if isinstance(caption, str):
        lines = caption.split("\n")
        if len(lines) <= MAX_LINES and all(
            len(line) <= MAX_LINE_LENGTH and set(line) <= GLYPHS.keys() for line in lines
        ):
            return caption
    letters = "".join(GLYPHS)
    raise refusal("caption", f"at most {MAX_LINES} lines of {MAX_LINE_LENGTH} of {letters!r}", caption)
