"""`fleetsim report DIR`: rebuild the page of a saved folder."""

import os
from collections.abc import Sequence
from pathlib import Path

from fleetsim.cli.parser import Parser

_EPILOG = """\
examples:
  fleetsim report spares                             the folder of a run, a sweep or a study
  fleetsim report spares/points/0123456789abcdef     one point of a sweep"""


def main(flags: Sequence[str]) -> int:
    parser = Parser(
        "fleetsim report", "Rebuild report.html from a saved folder, with no simulation.", _EPILOG
    )
    parser.add_argument("dir", metavar="DIR", help="the folder that out= named")
    args = parser.parse_args(flags)
    if not args.dir:
        parser.error("DIR is empty")

    # Imported here, so that a mistyped flag comes back without waiting for them.
    from fleetsim.cli.output import print_json
    from fleetsim.report.rebuild import rebuild
    from fleetsim.results.folder import REPORT

    folder = Path(os.path.expanduser(args.dir))
    kind = rebuild(folder)
    if args.json:
        print_json({"kind": kind, "report": str(folder / REPORT)})
    else:
        print(f"Report:  {folder / REPORT}")
    return 0
