"""What the tests of fault logs share."""

from fleetsim.readers.fault_log import read_fault_log


def read_log(content, **options):
    return read_fault_log(content if isinstance(content, bytes) else content.encode(), "log.csv", **options)


def outages(log):
    return tuple(zip((log.host_names[n] for n in log.hosts), log.start_h, log.end_h, strict=True))


def causes(log):
    return [log.cause_names[n] for n in log.causes]
