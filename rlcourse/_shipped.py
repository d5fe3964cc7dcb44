"""Where the course's own data and notebooks are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries them inside the package; a checkout has them beside it.
INSTALLED = (_PACKAGE / "data").is_dir()
DATA = (_PACKAGE if INSTALLED else _PACKAGE.parent) / "data"
NOTEBOOKS = DATA.with_name("notebooks")
