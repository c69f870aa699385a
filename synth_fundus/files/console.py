"""Output that any console can show."""

import codecs
import io
import sys

_HANDLER = "synth_fundus.spell_out"
_SPELLINGS = {"σ": "sigma", "√": "sqrt", "×": "x", "–": "-", "−": "-", "±": "+/-", "≤": "<=", "≥": ">="}


def make_console_safe() -> None:
    """From now on, a character that the console's encoding lacks is spelled out or escaped, not fatal."""
    codecs.register_error(_HANDLER, _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_HANDLER)


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    lacking = error.object[error.start : error.end]
    return "".join(_SPELLINGS.get(each) or ascii(each)[1:-1] for each in lacking), error.end
