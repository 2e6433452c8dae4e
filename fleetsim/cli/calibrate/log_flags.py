"""The flags that say how a log writes its times."""

from typing import get_args

from fleetsim.cli.parser import Parser
from fleetsim.scenario.faults import DateOrder, TimeUnit


def add_time_flags(parser: Parser) -> None:
    parser.add_argument("--time-unit", choices=get_args(TimeUnit), help="of times that are bare numbers")
    parser.add_argument("--date-order", choices=get_args(DateOrder), help="if no date tells day from month")
