"""Which rule codes exist. They come from the rules' file names, since importing every rule would slow each start."""

from functools import cache
from pathlib import Path

_RULES = Path(__file__).parent.parent / "analysis" / "rules"


@cache
def rule_files() -> dict[str, Path]:
    """Each rule's module by its code, in alphabetical order. A module whose name starts with `_` is a helper."""
    files = sorted(_RULES.glob("*/[!_]*.py"), key=lambda file: file.stem)
    return {file.stem.replace("_", "-"): file for file in files}
