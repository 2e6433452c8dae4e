"""Results in the units of a sum by hand, read from the summary, which costs far less than a timeline."""

from tests.support import mean

MANY = {"run": {"replicates": 20}}
WORKING, WAITING, AUTOMATED = "repair.hands_on", "repair.awaiting_technician", "repair.automated"
SWAPPING, NO_PART = "fru_swap.swapping", "fru_swap.awaiting_part"
BACK, SLOW, UNDETECTED = "serving.healthy", "serving.straggling", "down.undetected"


def hours(result, table, holders):
    total = holders * result.scenario.run.days * 24
    spent = {name: round(entry["mean"] * total, 5) for name, entry in result.summary[table].items()}
    return {name: time_h for name, time_h in spent.items() if time_h}


def host_hours(result):
    """In each state that occurs, but for the healthy one."""
    spent = hours(result, "host_states", result.scenario.fleet.hosts)
    return {state: time_h for state, time_h in spent.items() if state != BACK}


def accelerator_hours(result):
    fleet = result.scenario.fleet
    return hours(result, "time_budget", fleet.hosts * fleet.accelerators_per_host)


def job_budget(result):
    """The hours of a lone job that lasts the whole run."""
    return hours(result, "goodput_budget", 1)


def hours_a_host(result, state):
    """In each replicate."""
    return result.replicates[f"host_states.{state}"] * result.scenario.run.days * 24


def means(result, *names):
    return tuple(mean(result, name) for name in names)


def per_host_day(rate):
    return {"rate_per_1000_host_days": 1000 * rate}
