"""The `policy` section. It names policies, and never holds code."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_serializer, model_validator

from fleetsim.scenario.base import Name, Section


class PolicyChoice(BaseModel):
    """A name, or a mapping of `name` and that policy's parameters."""

    model_config = ConfigDict(frozen=True, extra="allow")

    name: Name

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: object) -> object:
        if isinstance(value, str):
            return {"name": value}
        if not isinstance(value, dict | PolicyChoice):
            raise ValueError("should be the name of a policy, or a mapping with its 'name'")
        return value

    @model_serializer
    def _shortest_form(self) -> Any:
        return {"name": self.name, **self.parameters} if self.parameters else self.name

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Policy(Section):
    degraded: PolicyChoice = PolicyChoice(name="keep")
    partial: PolicyChoice = PolicyChoice(name="at_once")
    offsets: PolicyChoice = PolicyChoice(name="none")
    drain: PolicyChoice = PolicyChoice(name="now")
    repair: PolicyChoice = PolicyChoice(name="naive")


class _OwnPolicy(Section):
    """What it leaves out comes from the scenario's `policy`."""

    degraded: PolicyChoice | None = None


class ServicePolicy(_OwnPolicy):
    offsets: PolicyChoice | None = None


class ClassPolicy(_OwnPolicy):
    drain: PolicyChoice | None = None


class JobPolicy(ClassPolicy, ServicePolicy):
    pass
