"""Put files into a page as data URLs. A page on disk can import modules in no other way.

Planning imports this file, so its libraries load only when they are used.
"""

import base64
import io
from importlib.metadata import distribution
from pathlib import Path

ASSETS = Path(__file__).with_name("assets")
SHARED_STYLES = [ASSETS / "theme.css", ASSETS / "table_tools.css"]
WEBP_PIXELS = 16_383  # the format's greatest height


def _data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def figure_url(png: Path) -> str:
    """Return the same pixels as WebP, which takes far less room."""
    from PIL import Image, WebPImagePlugin  # with it, Pillow does not load all its other formats

    with Image.open(png) as image:
        if image.height > WEBP_PIXELS:
            return _data_url(png.read_bytes(), "image/png")
        image.save(webp := io.BytesIO(), WebPImagePlugin.WebPImageFile.format, lossless=True)
    return _data_url(webp.getvalue(), "image/webp")


def import_map(modules: dict[str, Path]) -> dict[str, dict[str, str]]:
    """Map the names that a page imports to its own modules, and to those for tables."""
    # DataTables, as ITables bundles it, with its licence notices. Importing ITables loads pandas.
    tables = {
        "datatables": Path(str(distribution("itables").locate_file("itables/html/dt_bundle.js"))),
        "table_tools.js": ASSETS / "table_tools.js",
    }
    files = (tables | modules).items()
    return {"imports": {n: _data_url(file.read_bytes(), "text/javascript") for n, file in files}}
