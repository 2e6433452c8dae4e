"""`fleetsim calibrate faults FILE`: from a log of outages to a scenario."""

import re
from collections.abc import Sequence
from inspect import unwrap

from fleetsim.cli.calibrate.log_flags import add_time_flags
from fleetsim.cli.parser import Parser
from fleetsim.errors import InputError

_EXAMPLES = """\
examples:
  fleetsim calibrate faults synthetic_outages --hosts 256       fit the example log, and check the fit
  fleetsim calibrate faults events.txt --hosts 512 --out my.yaml
                                                                write my.yaml, and the plots in my.html
  fleetsim calibrate faults tickets.csv --hosts 512 --columns host=node,start=opened,end=closed
  fleetsim calibrate faults events.txt --hosts 512 --start 2024-07-01 --end 2024-10-01"""


def main(flags: Sequence[str]) -> None:
    parser = Parser("fleetsim calibrate faults", "Fit faults and repairs to a log of outages.", _EXAMPLES)
    parser.add_argument(
        "file", metavar="FILE", help="a table of outages, Slurm's events, or InfiniteHBD JSON"
    )
    parser.add_argument("--hosts", type=int, metavar="N", help="of the whole fleet; required")
    parser.add_argument(
        "--columns", metavar="ROLE=TITLE,...", help="the titles of host, start, end and cause"
    )
    add_time_flags(parser)
    parser.add_argument("--start", metavar="DATE", help="of the period; by default judged from the log")
    parser.add_argument("--end", metavar="DATE", help="the first moment after the period")
    parser.add_argument("--out", metavar="SCENARIO", help="write a new scenario file, and plots beside it")
    keywords = vars(parser.parse_args(flags))
    file, as_json, out = keywords.pop("file"), keywords.pop("json"), keywords["out"]
    if keywords["hosts"] is None:
        raise InputError("--hosts: is required, since hosts that never failed are not in a log.")
    keywords["columns"] = _titles(keywords["columns"])

    # Imported here, so that a mistyped flag comes back without waiting for them.
    from fleetsim.api.fits import calibrate_faults
    from fleetsim.cli.output import print_json, print_screen
    from fleetsim.report.fits.fault_fit_screen import fault_fit_screen
    from fleetsim.studies.calibrate.faults.scenario_file import places_of

    summary = unwrap(calibrate_faults)(file, **keywords)  # Its refusals then name flags.
    if as_json:
        print_json(summary)
    else:
        places = dict(zip(("Written", "Plots"), places_of(out), strict=True)) if out else {}
        print_screen(fault_fit_screen(summary), places)


def _titles(flag: str | None) -> dict[str, str]:
    """A title may hold commas."""
    titles: dict[str, str] = {}
    for pair in re.split(r",(?=\s*\w+\s*=)", flag) if flag is not None else ():
        role, equals, title = (part.strip() for part in pair.partition("="))
        if not equals or role in titles:
            raise InputError(
                f"--columns: should give each role once, as in host=node,start=opened, not {flag!r}."
            )
        titles[role] = title
    return titles
