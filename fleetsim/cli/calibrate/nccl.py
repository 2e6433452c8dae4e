"""`fleetsim calibrate nccl FILE`: from an all_reduce_perf log to the network section."""

import os
from collections.abc import Sequence
from pathlib import Path

from fleetsim.cli.parser import Parser

_EXAMPLES = """\
examples:
  fleetsim calibrate nccl all_reduce.log                       show the fit and the network section
  fleetsim calibrate nccl all_reduce.log --out fabric.yaml     write them as a scenario
  fleetsim calibrate nccl table.txt --ranks 512 --hosts 64     a log with no Rank lines"""


def main(flags: Sequence[str]) -> None:
    parser = Parser("fleetsim calibrate nccl", "Fit the network to an all_reduce_perf log.", _EXAMPLES)
    parser.add_argument("file", metavar="FILE", help="what all_reduce_perf printed, or its JSON output")
    parser.add_argument("--ranks", type=int, metavar="N", help="GPUs in all, if the log does not tell")
    parser.add_argument("--hosts", type=int, metavar="N", help="hosts, if the log does not tell")
    parser.add_argument("--nics", type=int, metavar="K", help="NICs used in a host; by default one a GPU")
    parser.add_argument("--out", metavar="SCENARIO", help="write a new scenario file")
    args = parser.parse_args(flags)

    # Imported here, so that a mistyped flag comes back without waiting for them.
    from fleetsim.cli.output import print_json, print_screen
    from fleetsim.report.fits.nccl_screen import nccl_screen
    from fleetsim.studies.calibrate.nccl import calibrate_nccl

    result = calibrate_nccl(args.file, ranks=args.ranks, hosts=args.hosts, nics=args.nics, out=args.out)
    if args.json:
        print_json(result)
    else:
        places = {"Written": Path(os.path.expanduser(args.out))} if args.out else {}
        print_screen(nccl_screen(result), places)
