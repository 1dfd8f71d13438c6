"""Matplotlib's own DejaVu Serif, less the tables that make it slow to embed in a PDF.

To cut those down to a figure's letters took as long as to draw the figure. They hold ligatures and
the places of accents. Kerning stays.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import matplotlib
from fontTools.ttLib import TTFont
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from mld.files import replacing

FONT = "DejaVu Serif for mld"
_FACES = ("DejaVuSerif.ttf", "DejaVuSerif-Bold.ttf", "DejaVuSerif-Italic.ttf")
_SLOW = ("GDEF", "GPOS", "GSUB", "MATH")


@cache
def register() -> None:
    """Make FONT known to Matplotlib in this process."""
    for face in _FACES:
        lean = Path(matplotlib.get_cachedir(), f"mld-{matplotlib.__version__}", face)
        if not lean.exists():
            whole = Path(matplotlib.get_data_path(), "fonts", "ttf", face)
            # With the time of saving in it, the PDFs of two machines would differ.
            with TTFont(whole, recalcTimestamp=False) as font, replacing(lean) as partial:
                for table in filter(font.__contains__, _SLOW):
                    del font[table]
                font.save(partial)
        entry = font_manager.ttfFontProperty(FT2Font(str(lean)))
        font_manager.fontManager.ttflist.append(replace(entry, name=FONT))
