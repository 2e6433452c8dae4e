"""The screen and the page of `compare`, `explain` and `plan`, each made from its JSON alone."""

from collections.abc import Mapping
from typing import Any

from rich.console import RenderableType

from fleetsim.report.answer_screens import compare_screen, explain_screen, plan_screen


def screen_of(kind: str, document: Mapping[str, Any]) -> RenderableType:
    return {"compare": compare_screen, "explain": explain_screen, "plan": plan_screen}[kind](document)


def page_of(kind: str, document: Mapping[str, Any]) -> str:
    from fleetsim.report.answer_pages import compare_page, explain_page, plan_page

    return {"compare": compare_page, "explain": explain_page, "plan": plan_page}[kind](document)
