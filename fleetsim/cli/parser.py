"""Flags are parsed so that a mistake is one message, like any other bad input."""

import argparse
from collections.abc import Sequence
from typing import NoReturn

from fleetsim.errors import InputError


class Parser(argparse.ArgumentParser):
    """Every command has --json."""

    def __init__(self, prog: str, description: str, epilog: str, usage: str | None = None) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(prog, usage, description, epilog, formatter_class=formatter, allow_abbrev=False)
        self.add_argument("--json", action="store_true", help="print one JSON object and nothing else")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def parser_for(verb: str, description: str, epilog: str, usage: str) -> Parser:
    """Of a command that also takes `key=value` words."""
    parser = Parser(f"fleetsim {verb}", description, epilog, usage)
    parser.add_argument("words", nargs="*", help=argparse.SUPPRESS)
    return parser


def split_verb(words: Sequence[str]) -> tuple[str | None, list[str]]:
    """The first word that is not --json, and all the others."""
    rest = list(words)
    verb = next((word for word in rest if word != "--json"), None)
    if verb is not None:
        rest.remove(verb)
    return verb, rest
