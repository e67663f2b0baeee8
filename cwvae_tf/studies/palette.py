"""Charts as the repository stores them, in the lessons and beside the shipped models."""

import io

from PIL import Image


def with_palette(png: bytes) -> bytes:
    """With a palette, a chart takes a third of the space and looks the same."""
    image, written = Image.open(io.BytesIO(png)).convert("RGB"), io.BytesIO()
    image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(written, "PNG", optimize=True)
    return written.getvalue()
