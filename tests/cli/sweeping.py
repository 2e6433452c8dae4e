"""Shorthand for the tests of sweeps."""

import csv
from pathlib import Path


def rows(folder):
    return list(csv.DictReader(Path(folder, "sweep.csv").read_text("utf-8").splitlines()))


def install_policy(folder, source):
    """With `folder` on the import path, the `make` of `source` is the policy `fragile`."""
    (folder / "plugin.py").write_text(source)
    info = folder / "plugin-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[fleetsim.policies]\nfragile = plugin:make\n")
