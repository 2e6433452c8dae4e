"""Hydra's part in a sweep: its grammar of values, the named sweeps in `conf/`, and its launchers.

Scenarios do not pass through Hydra's own merging, which can neither remove a name nor replace a
distribution. Each point is built and checked as a single run is, and Hydra launches it by number.
"""

import argparse
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import hydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from fleetsim.errors import InputError, suggest
from fleetsim.scenario.overrides import Override
from fleetsim.scenario.shipped import DATA_ROOT, shipped_experiments

_CONF = str(DATA_ROOT / "conf")
_VERSION_BASE = "1.3"


def values_of(word: str, most: int) -> list[Override]:
    """One override for each value of `key=a,b`, `key=range(1,9)` or `key=a`. At most `most`."""
    key, _, text = word.partition("=")
    if "," not in text and "(" not in text:
        return [Override.parse(word)]
    try:
        parsed = OverridesParser.create().parse_override(f"key={text}")
    except HydraException:
        if text.startswith(("{", "[")):  # YAML that Hydra's grammar lacks
            return [Override.parse(word)]
        if not text.isascii() and not set(text) & set("()'\""):
            return [Override.parse(f"{key}={value}") for value in text.split(",")]
        raise InputError(
            f"{key}: '{text}' is not a list of values. Write a,b,c or range(start,stop,step), "
            f"and quote text that holds commas or brackets."
        ) from None
    if not parsed.is_sweep_override():
        return [Override.parse(word)]
    if not parsed.is_discrete_sweep() or "glob(" in text:
        raise InputError(f"{key}: a sweep needs its values listed, as a,b,c or range(start,stop,step).")
    try:
        values = [_plain(value) for value in islice(parsed.sweep_iterator(), most)]
    except (HydraException, OverflowError, ValueError) as error:
        raise InputError(f"{key}: '{text}' gives no values: {error}.") from None
    if parsed.is_range_sweep():
        values = _tidy_range(values, parsed.value())
    if not values:
        raise InputError(f"{key}: '{text}' gives no values.")
    return [Override.of(key, value) for value in values]


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.text if isinstance(value, QuotedString) else value


def _tidy_range(values: list[Any], bounds: Any) -> list[Any]:
    """Rounding can put 0.30000000000000004 in a range, or let in the stop, which is excluded."""
    rounded = [float(f"{value:.12g}") if isinstance(value, float) else value for value in values]
    return [value for value in rounded if value != bounds.stop]


def experiment_words(name: str | None, hydra_words: Sequence[str]) -> list[str]:
    """The `key=value` words of a named sweep. This also checks the words that are meant for Hydra."""
    if name is not None and name not in shipped_experiments():
        raise InputError(f"experiment: there is no '{name}'. {suggest(name, shipped_experiments())}")
    overrides = [*([f"experiment={name}"] if name else []), *hydra_words]
    if not overrides:
        return []
    with _as_bad_input(hydra_words), hydra.initialize_config_dir(_CONF, version_base=_VERSION_BASE):
        config = hydra.compose("config", overrides, return_hydra_config=True)
    return [f"{key}={value}" for key, value in (config.hydra.sweeper.params or {}).items()]


def launch(task: Callable[[int], None], count: int, hydra_words: Sequence[str], folder: Path) -> None:
    """Call `task` with each number below `count`, wherever the launcher puts it."""

    def run_point(config: DictConfig) -> None:
        task(config.point)

    sweep_dir = QuotedString(str(folder.absolute()).replace("${", r"\${"), Quote.single).with_quotes()
    words = [*hydra_words, f"hydra.sweep.dir={sweep_dir}", f"point=range({count})"]
    with _hydra_main_arguments(["--multirun", *words]):
        hydra.main(_CONF, "config", version_base=_VERSION_BASE)(run_point)()


@contextmanager
def _as_bad_input(hydra_words: Sequence[str]) -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        keys = ", ".join(word.partition("=")[0] for word in hydra_words)
        raise InputError(f"{keys}: {str(error).strip().splitlines()[0]}") from None


@contextmanager
def _hydra_main_arguments(arguments: Sequence[str]) -> Iterator[None]:
    """`hydra.main` reads sys.argv, and exits on an error unless a variable tells it to raise."""
    if sys.version_info >= (3, 14):  # Its argparse rejects the lazy help text of Hydra 1.3.
        argparse.ArgumentParser._check_help = lambda *_: None  # type: ignore[attr-defined]
    os.environ["HYDRA_FULL_ERROR"] = "1"
    argv, sys.argv = sys.argv, ["fleetsim", *arguments]
    try:
        yield
    finally:
        sys.argv = argv
