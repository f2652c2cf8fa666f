"""Where collsim's data and helper programs are."""

from pathlib import Path

_PACKAGE: Path = Path(__file__).absolute().parent
# pip puts them inside the package. Otherwise that is PREFIX/lib/PYTHON/PACKAGES/collsim.
PREFIX: Path = _PACKAGE if (_PACKAGE / "share").is_dir() else _PACKAGE.resolve().parents[3]
