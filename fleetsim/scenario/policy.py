"""The `policy` section. It names policies, and never holds code."""

import json
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, model_serializer, model_validator

from fleetsim.scenario.base import Name, Section


class PolicyChoice(BaseModel):
    """A name, or a mapping of `name` and that policy's parameters."""

    model_config = ConfigDict(frozen=True, extra="allow")

    name: Name
    """A built-in policy, or one of your own. The other keys are its parameters."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: object) -> object:
        if isinstance(value, str):
            return {"name": value}
        if not isinstance(value, dict | PolicyChoice):
            raise ValueError("should be the name of a policy, or a mapping with its 'name'")
        return value

    @model_validator(mode="after")
    def _can_be_saved(self) -> Self:
        try:
            json.dumps(self.parameters, allow_nan=False)
        except (TypeError, ValueError):
            raise ValueError("takes only text, finite numbers, lists and mappings as parameters") from None
        return self

    @model_serializer
    def _shortest_form(self) -> Any:
        return {"name": self.name, **self.parameters} if self.parameters else self.name

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Policy(Section):
    degraded: PolicyChoice = PolicyChoice(name="keep")
    """What a job does about slow hosts: `keep`, `evict`, `break_even` or your own."""
    partial: PolicyChoice = PolicyChoice(name="at_once")
    """When a host with dead accelerators is repaired: `at_once`, `when_idle`, `at_k_dead`, `next_visit` or
    your own."""
    offsets: PolicyChoice = PolicyChoice(name="none")
    """How workers that share an input link stagger their starts: `none`, `static`, `adaptive` or your own."""
    drain: PolicyChoice = PolicyChoice(name="now")
    """When a job gives up a host that operators want: `now`, `checkpoint`, `job_end`, `preempt` or your
    own."""
    repair: PolicyChoice = PolicyChoice(name="naive")
    """What a repair in a deadlock does: `naive`, `retry`, `joint` or your own."""


class _OwnPolicy(Section):
    """What it leaves out comes from the scenario's `policy`."""

    degraded: PolicyChoice | None = None
    """In place of the scenario's `policy.degraded`."""


class ServicePolicy(_OwnPolicy):
    offsets: PolicyChoice | None = None
    """In place of the scenario's `policy.offsets`."""


class ClassPolicy(_OwnPolicy):
    drain: PolicyChoice | None = None
    """In place of the scenario's `policy.drain`."""


class JobPolicy(ClassPolicy, ServicePolicy):
    pass
