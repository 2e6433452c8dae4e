"""The header of a table of outages, and the column that plays each role."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from fleetsim.errors import FLAGS, InputError, setting_name, suggest
from fleetsim.readers.table import SEPARATORS, Header, split_line, top_lines
from fleetsim.scenario.faults import DateOrder, TimeUnit

ROLES = ("host", "start", "end", "cause")
_NEEDED = ROLES[:3]
_MOST_TITLES_LISTED = 30


@dataclass(frozen=True)
class Settings:
    """How the user says that the file is to be read."""

    time_unit: TimeUnit | None
    date_order: DateOrder | None
    columns: Mapping[str, str]
    section: str

    def __post_init__(self) -> None:
        for role, title in self.columns.items():
            if role not in ROLES:
                raise InputError(f"{self.name('columns')}: has no key '{role}'. {suggest(role, ROLES)}")
            if not title_key(title):
                raise InputError(f"{self.name('columns')}: gives no title for {role}.")

    def name(self, key: str) -> str:
        return setting_name(self.section, key)

    def spelled(self, columns: Mapping[str, str]) -> str:
        """As the user would set them."""
        if self.section == FLAGS:
            return f"{self.name('columns')} " + ",".join(f"{role}={t}" for role, t in columns.items())
        return f"{self.name('columns')}: {{" + ", ".join(f"{role}: {t}" for role, t in columns.items()) + "}"


def title_key(title: str) -> str:
    """Titles match in any letter case, and however their words are joined."""
    return re.sub(r"[\s_-]+", "", title.strip().lstrip("#").casefold())


def headers(text: str) -> Iterator[Header]:
    """Each of the top lines, split in each way."""
    for number, line in top_lines(text):
        for separator in SEPARATORS:
            yield Header(number, separator, split_line(line, separator))


def find_header(text: str, source: str, settings: Settings) -> Header:
    wanted = {role: role for role in _NEEDED} | dict(settings.columns)
    nearest, best = None, (0, 1)
    for header in headers(text):
        keys = set(map(title_key, header.titles)) - {""}
        found = sum(title_key(title) in keys for title in wanted.values())
        if found == len(wanted):
            return header
        # Failing that, the first of the widest lines with no number or date in it.
        like_titles = not any(key[0].isdigit() for key in keys)
        if (found or like_titles) and len(keys) > 1 and (found, len(keys)) > best:
            nearest, best = header, (found, len(keys))
    if nearest is None:
        raise InputError(
            f"{source}: has no header row that fleetsim knows. It needs one with the columns "
            f"{', '.join(wanted.values())}, between commas, semicolons, tabs or bars. "
            "For Slurm's events, run sacctmgr without -n."
        )
    return nearest


def find_places(header: Header, source: str, settings: Settings, usual: Mapping[str, str]) -> dict[str, int]:
    """`usual` has the titles of the roles that the user does not name. Those that are not needed may lack."""
    where, keys = f"{source}, line {header.line}", [title_key(title) for title in header.titles]
    places: dict[str, int] = {}
    missing: dict[str, str] = {}
    for role, title in {**usual, **settings.columns}.items():
        if keys.count(title_key(title)) > 1:
            raise InputError(f"{where}: two columns are named '{title}'.")
        if title_key(title) in keys:
            places[role] = keys.index(title_key(title))
        elif role in _NEEDED or role in settings.columns:
            missing[role] = title
    if missing:
        titles = [f"'{title[:40]}'" for title in header.titles if title]
        listed = ", ".join(titles[:_MOST_TITLES_LISTED]) + (", ..." if titles[_MOST_TITLES_LISTED:] else "")
        lacks = " or ".join(f"'{title}'" for title in missing.values())
        raise InputError(
            f"{where}: has no column {lacks}. Its columns are {listed}. "
            f"Say which to read, with `{settings.spelled(dict.fromkeys(missing, 'TITLE'))}`."
        )
    for role in settings.columns:
        if twins := [other for other in _NEEDED if other != role and places[other] == places[role]]:
            raise InputError(
                f"{settings.name('columns')}: the column '{header.titles[places[role]]}' of {source} "
                f"cannot be both {role} and {twins[0]}."
            )
    return places
