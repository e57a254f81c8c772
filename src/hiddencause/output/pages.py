"""What our HTML pages share: they are single files, in which the user's names stay text."""

import base64
import math
from pathlib import Path

import jinja2


def template(path: Path) -> jinja2.Template:
    """It may include page.css, and use the filter `base64` and the test `known`."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([path.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["base64"] = lambda content: base64.b64encode(content).decode()
    templates.tests["known"] = math.isfinite
    return templates.get_template(path.name)
