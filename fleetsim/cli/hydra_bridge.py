"""Hydra's part in a sweep: its grammar of values, the named sweeps in `conf/`, and its launchers.

Scenarios do not pass through Hydra's own merging, which can neither remove a name nor replace a
distribution. Each point is built and checked as a single run is, and Hydra launches it by number.
"""

import argparse
import importlib.util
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
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from fleetsim.errors import InputError, suggest
from fleetsim.scenario.overrides import Override
from fleetsim.scenario.shipped import DATA_ROOT, shipped_experiments

_CONF = str(DATA_ROOT / "conf")
_VERSION_BASE = "1.3"
_PLUGINS = {
    "joblib": ("hydra_joblib_launcher", "joblib"),
    "ray": ("hydra_ray_launcher", "ray"),
    "submitit_local": ("hydra_submitit_launcher", "slurm"),
    "submitit_slurm": ("hydra_submitit_launcher", "slurm"),
}
"""For each launcher, its package and the extra that installs it."""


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
    if not parsed.is_discrete_sweep() or "glob(" in text or "shuffle(" in text:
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
    with _as_bad_input(hydra_words):
        config = _compose(overrides)
    return [f"{key}={value}" for key, value in (config.hydra.sweeper.params or {}).items()]


def chosen_launcher(hydra_words: Sequence[str]) -> tuple[str, Any]:
    """Its name, and its settings as plain data."""
    if not hydra_words:
        return "basic", {}
    with _as_bad_input(hydra_words):
        config = _compose(hydra_words).hydra
        if config.launcher is None:
            raise InputError("hydra/launcher: a sweep needs one.")
        return config.runtime.choices["hydra/launcher"], OmegaConf.to_container(config.launcher, resolve=True)


def launch(task: Callable[[int], None], count: int, hydra_words: Sequence[str], folder: Path) -> None:
    """Call `task` with each number below `count`, wherever the launcher puts it."""

    def run_job(config: DictConfig) -> None:
        task(config.job)

    sweep_dir = QuotedString(str(folder.absolute()).replace("${", r"\${"), Quote.single).with_quotes()
    words = [*_with_our_settings(hydra_words), f"hydra.sweep.dir={sweep_dir}", f"job=range({count})"]
    with _hydra_main_arguments(["--multirun", *words]):
        hydra.main(_CONF, "config", version_base=_VERSION_BASE)(run_job)()


def _compose(overrides: Sequence[str]) -> DictConfig:
    with hydra.initialize_config_dir(_CONF, version_base=_VERSION_BASE):
        return hydra.compose("config", _with_our_settings(overrides), return_hydra_config=True)


def _with_our_settings(words: Sequence[str]) -> list[str]:
    """A file in conf/hydra/launcher/ would hide the plugin's keys and their types. Ours lie over them."""
    launcher = _launcher_named_in(words)
    if launcher not in _PLUGINS:
        return list(words)
    package, extra = _PLUGINS[launcher]
    if not all(map(importlib.util.find_spec, ("hydra_plugins", f"hydra_plugins.{package}"))):
        raise InputError(
            f"hydra/launcher: {launcher} needs the extra '{extra}'. "
            f'In a clone of fleetsim, run: pip install ".[{extra}]"'
        )
    return [*words, f"launcher={launcher}"]


def _launcher_named_in(words: Sequence[str]) -> str:
    return dict(word.partition("=")[::2] for word in words).get("hydra/launcher", "basic").strip("'\"")


@contextmanager
def _as_bad_input(hydra_words: Sequence[str]) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (HydraException, OmegaConfBaseException, ValueError) as error:
        raise InputError(_complaint(error, hydra_words)) from None


def _complaint(error: Exception, hydra_words: Sequence[str]) -> str:
    said = str(error).strip().splitlines()[0]
    given, launcher = [word.partition("=")[0] for word in hydra_words], _launcher_named_in(hydra_words)
    if f"'hydra/launcher/{launcher}'" in said:
        return f"hydra/launcher: there is no '{launcher}'. {suggest(launcher, _PLUGINS)}"
    for key in given:
        if key.startswith("hydra.launcher.") and said.startswith(f"Could not override '{key}'"):
            if launcher == "basic":
                return f"{key}: needs a launcher that has this key, as in hydra/launcher=joblib."
            known = _keys_of(chosen_launcher([f"hydra/launcher={launcher}"])[1])
            return (
                f"{key}: is no setting of {launcher}. {suggest(key.removeprefix('hydra.launcher.'), known)} "
                f"A new key of a mapping needs a + before it."
            )
    if said.startswith("Error merging") and error.__cause__:
        said += f": {str(error.__cause__).splitlines()[0]}"
    return f"{', '.join([key for key in given if key in said] or given)}: {said}"


def _keys_of(settings: dict[str, Any]) -> Iterator[str]:
    for key, value in settings.items():
        if isinstance(value, dict) and value:
            yield from (f"{key}.{inner}" for inner in _keys_of(value))
        elif key != "_target_":
            yield key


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
