"""What the screen and the page of `exact` say."""

from fleetsim.report import words
from fleetsim.results.exact_folder import ExactRecord

_METRICS = {
    **words.METRICS,
    "faults": words.Metric("Faults", "", "Expected in as many days as are measured"),
    "host_mttf_h": words.Metric("Mean time to failure", "h", "Until a healthy host first leaves service"),
}


def scope(record: ExactRecord) -> str:
    hosts, days = words.counted(record.scenario.fleet.hosts, "host"), record.scenario.run.days
    size = f"{hosts}, {words.counted(days, 'day')}"
    chain = "one host's chain" if record.hosts == 1 else "the whole fleet's chain"
    return f"{size}; solved as {chain} of {words.counted(record.states, 'state')}"


def share(value: float) -> str:
    """With more digits than a simulation earns."""
    if 0 < value < 5e-7:
        return "<0.0001%"
    return ">99.9999%" if 1 - 5e-7 <= value < 1 else f"{value:.4%}"


def metrics(record: ExactRecord) -> list[tuple[str, str, str]]:
    """The label, value and meaning of each."""
    rows = []
    for name, entry in record.summary["metrics"].items():
        label, unit, meaning = _METRICS[name]
        rows.append(
            (label, share(entry["mean"]) if unit == "%" else words.amount(entry["mean"], unit), meaning)
        )
    return rows


def states(record: ExactRecord) -> list[tuple[str, str, str]]:
    """Those that occur, each with its share and its mean number of hosts."""
    shares = {state: entry["mean"] for state, entry in record.summary["host_states"].items()}
    return [(state, share(s), f"{s * record.scenario.fleet.hosts:,.2f}") for state, s in shares.items() if s]
