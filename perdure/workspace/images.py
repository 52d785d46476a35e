"""Turn an image file into one that no provider will refuse, since a bad one would spoil every later request."""

import io
import re
from typing import TYPE_CHECKING, BinaryIO

from perdure.errors import ToolError

if TYPE_CHECKING:
    from PIL import Image

MOST_PIXELS_A_SIDE = 2000
MOST_BYTES = 1 << 20
MOST_SOURCE_PIXELS = 64_000_000
MOST_SOURCE_BYTES = 64 << 20

SIGNATURE = re.compile(rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", re.DOTALL)


def picture(file: BinaryIO, path: str, size: int) -> tuple[str, str, bytes]:
    """A description, a media type and the bytes to send."""
    from PIL import Image, ImageOps  # Slow to import, and most jobs never need it.

    if size > MOST_SOURCE_BYTES:
        raise ToolError(f"{path} is an image of over {MOST_SOURCE_BYTES >> 20} MB. Shrink it with a command.")
    data = file.read(size)
    formats = ["PNG", "JPEG", "GIF", "WEBP"]
    try:
        Image.open(io.BytesIO(data), formats=formats).verify()
        source = Image.open(io.BytesIO(data), formats=formats)
        if source.width * source.height > MOST_SOURCE_PIXELS:
            raise ToolError(f"{path} is an image of over {MOST_SOURCE_PIXELS:,} pixels. Shrink it with a command.")
        source.load()
        about = f"{path} is a {source.format} image of {source.width}x{source.height} pixels"
        plain = source.mode in ("RGB", "RGBA", "L", "P") and not getattr(source, "is_animated", False)
        if plain and source.format in formats and size <= MOST_BYTES and max(source.size) <= MOST_PIXELS_A_SIDE:
            return f"{about}.", Image.MIME[source.format], data
        layer = ImageOps.exif_transpose(source).convert("RGBA")
    except ToolError:
        raise
    except Exception as error:  # Pillow's decoders raise many kinds.
        raise ToolError(f"{path} is a damaged image: {error}") from None
    layer = _within(layer, MOST_PIXELS_A_SIDE)
    image = Image.alpha_composite(Image.new("RGBA", layer.size, "white"), layer).convert("RGB")
    kind = "JPEG" if source.format == "JPEG" else "PNG"
    while True:
        encoded = io.BytesIO()
        image.save(encoded, kind, quality=85)
        if encoded.tell() <= MOST_BYTES:
            return f"{about}, shown at {image.width}x{image.height}.", Image.MIME[kind], encoded.getvalue()
        if kind == "JPEG":
            image = _within(image, max(image.size) * 3 // 4)
        kind = "JPEG"


def _within(image: "Image.Image", side: int) -> "Image.Image":
    """However thin the image, neither side shrinks to nothing."""
    scale = min(side / max(image.size), 1)
    return image.resize((max(round(image.width * scale), 1), max(round(image.height * scale), 1)))
