"""From a policy's name in a scenario to the factory that makes it."""

import functools
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import entry_points
from typing import Any

from fleetsim.errors import InputError, SimulationError, suggest
from fleetsim.policies import degraded, drain, offsets, partial, placement, repair
from fleetsim.scenario.policy import PolicyChoice

ENTRY_POINT_GROUP = "fleetsim.policies"

PolicyFactory = Callable[..., Callable[[Any], Any]]
"""Takes the scenario's parameters as keywords, and returns a function from a view to a choice."""

_BUILT_IN: dict[str, dict[str, PolicyFactory]] = {
    "degraded": {"keep": degraded.keep, "evict": degraded.evict, "break_even": degraded.break_even},
    "offsets": {"none": offsets.none, "static": offsets.static, "adaptive": offsets.adaptive},
    "drain": {
        "now": drain.now,
        "checkpoint": drain.checkpoint,
        "job_end": drain.job_end,
        "preempt": drain.preempt,
    },
    "repair": {"naive": repair.naive, "retry": repair.retry, "joint": repair.joint},
    "placement": {
        "most_free": placement.most_free,
        "in_order": placement.in_order,
        "fastest": placement.fastest,
    },
    "partial": {
        "at_once": partial.at_once,
        "when_idle": partial.when_idle,
        "at_k_dead": partial.at_k_dead,
        "next_visit": partial.next_visit,
    },
}
"""By the last word of the key that names them."""


def resolve(key: str, choice: PolicyChoice, own: Mapping[str, PolicyFactory]) -> PolicyFactory:
    """The factory with its parameters bound. It is tried once, so that bad parameters show now."""
    factory = functools.partial(_find(key, choice.name, own), **choice.parameters)
    try:
        policy = factory()
    except Exception as error:
        raise InputError(f"{key}: the policy '{choice.name}' cannot be made: {error}.") from error
    if not callable(policy):
        raise InputError(f"{key}: the factory of '{choice.name}' should return a function of the view.")
    return factory


def ask(key: str, name: str, policy: Callable[[Any], Any], view: object) -> Any:
    try:
        return policy(view)
    except Exception as error:
        raise SimulationError(f"{key}: the policy '{name}' raised {error!r}.") from error


def consult(key: str, name: str, policy: Callable[[Any], Any], view: object, choices: Sequence[str]) -> str:
    answer = ask(key, name, policy, view)
    if not isinstance(answer, str) or answer not in choices:
        allowed = " or ".join(filter(None, [", ".join(map(repr, choices[:-1])), repr(choices[-1])]))
        raise SimulationError(f"{key}: the policy '{name}' returned {answer!r}, not {allowed}.")
    return answer


def _find(key: str, name: str, own: Mapping[str, PolicyFactory]) -> PolicyFactory:
    known = {**_BUILT_IN[key.rpartition(".")[2]], **own}
    if name in known:
        return known[name]
    installed = entry_points(group=ENTRY_POINT_GROUP)
    if name not in installed.names:
        hint = suggest(name, [*known, *sorted(installed.names)])
        raise InputError(f"{key}: there is no policy '{name}'. {hint}")
    try:
        factory: PolicyFactory = installed[name].load()
    except Exception as error:
        raise InputError(f"{key}: the installed policy '{name}' does not load: {error}.") from error
    return factory
