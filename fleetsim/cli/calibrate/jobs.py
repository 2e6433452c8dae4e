"""`fleetsim calibrate jobs FILE`: from a job log to the classes of a queue."""

import os
from collections.abc import Sequence
from pathlib import Path

from fleetsim.cli.calibrate.log_flags import add_time_flags
from fleetsim.cli.parser import Parser

_EXAMPLES = """\
examples:
  fleetsim calibrate jobs synthetic_jobs                        fit the example log, and check the fit
  fleetsim calibrate jobs sacct.txt --hosts 512 --out my.yaml   write a scenario
  fleetsim calibrate jobs sacct.txt --extends faults.yaml --out both.yaml
                                                                take the fleet and its faults from there"""


def main(flags: Sequence[str]) -> None:
    parser = Parser("fleetsim calibrate jobs", "Fit arrivals, sizes and run times to a job log.", _EXAMPLES)
    parser.add_argument("file", metavar="FILE", help="sacct output, a table of jobs, or an SWF log")
    parser.add_argument("--hosts", type=int, metavar="N", help="of the fleet; by default the log's peak")
    parser.add_argument("--accelerators-per-host", type=int, metavar="K", help="if the log does not tell")
    parser.add_argument("--extends", metavar="SCENARIO", help="take the fleet and all faults from this one")
    parser.add_argument("--columns", default=(), metavar="A,B,...", help="the titles of a log with no header")
    add_time_flags(parser)
    parser.add_argument("--out", metavar="SCENARIO", help="write a new scenario file")
    keywords = vars(parser.parse_args(flags))
    file, as_json, out = keywords.pop("file"), keywords.pop("json"), keywords["out"]

    # Imported here, so that a mistyped flag comes back without waiting for them.
    from fleetsim.cli.output import print_json, print_screen
    from fleetsim.report.fits.job_fit_screen import job_fit_screen
    from fleetsim.studies.calibrate.jobs import calibrate_jobs

    result = calibrate_jobs(file, **keywords)
    if as_json:
        print_json(result)
    else:
        print_screen(job_fit_screen(result), {"Written": Path(os.path.expanduser(out))} if out else {})
