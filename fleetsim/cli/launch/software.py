"""What must be the same on every worker for results to be."""

import hashlib
import sys
from importlib.metadata import version
from pathlib import Path

import fleetsim


def software() -> list[str]:
    """Two checkouts may differ under one version number, so the source counts too."""
    package, source = Path(fleetsim.__file__).parent, hashlib.sha256()
    for name in sorted(path.relative_to(package).as_posix() for path in package.rglob("[!.]*.py")):
        source.update((package / name).read_bytes())
    return [
        f"fleetsim {fleetsim.__version__} (source {source.hexdigest()[:8]})",
        f"Python {sys.version_info.major}.{sys.version_info.minor}",
        *(f"{name} {version(name)}" for name in ("numpy", "scipy", "simpy", "pydantic")),
    ]
