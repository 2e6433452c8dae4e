"""Several clusters' closed ledgers added up to one, so that totals mean what one cluster's figures do."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TypeVar

from fleetsim.scenario.federation import Federation
from fleetsim.scenario.members import local_name
from fleetsim.sim.figures import total
from fleetsim.sim.ledger import Day, Ledger
from fleetsim.sim.repair_books import BY_PART, Entry
from fleetsim.sim.workload_books import JobAccount

_Key = TypeVar("_Key")


def add_up(whole: Ledger, federation: Federation, ledgers: Mapping[str, Ledger]) -> None:
    """`whole` has its days, with the power and the hosts down that only a joint count can give."""
    shared = {*federation.jobs, *federation.queue.all_classes}
    whole.accounts = {name: JobAccount() for name in federation.jobs}
    for cluster, ledger in ledgers.items():
        local = partial(local_name, cluster)

        def named(name: str, local: Callable[[str], str] = local) -> str:
            return name if name in shared else local(name)

        _add_accounts(whole.accounts, ((named(name), a) for name, a in ledger.accounts.items()))
        _add_accounts(whole.services, ((local(name), a) for name, a in ledger.services.items()))
        _add_accounts(whole.queued, (((named(name), size), a) for (name, size), a in ledger.queued.items()))
        for day, own in zip(whole.days, ledger.days, strict=True):
            _add_day(day, own, local)
        whole.jobs_to_come |= ledger.jobs_to_come
        whole.cascades.add(ledger.cascades)
        for move, count in ledger.moves.items():
            whole.moves[move] += count
        for name, count in ledger.faults.items():
            whole.faults[local(name)] += count
        whole.repairs_h.merge(ledger.repairs_h)
        whole.out_since_h |= dict(enumerate(ledger.out_since_h.values(), len(whole.out_since_h)))
        whole.borne_usd += ledger.borne_usd
        whole.cost_usd = total([whole.cost_usd, ledger.cost_usd])
    books = [ledger.repair for ledger in ledgers.values()]
    whole.repair.busy_h = list(map(sum, zip(*(each.busy_h for each in books), strict=True)))
    whole.repair.on_duty_h = list(map(sum, zip(*(each.on_duty_h for each in books), strict=True)))


def _add_accounts(accounts: dict[_Key, JobAccount], more: Iterable[tuple[_Key, JobAccount]]) -> None:
    for key, account in more:
        accounts.setdefault(key, JobAccount()).add(account)


def _add_day(day: Day, own: Day, local: Callable[[str], str]) -> None:
    def named(entry: Entry) -> Entry:
        return (entry[0], local(entry[1])) if entry[0] in (*BY_PART, "stock") else entry

    day.jobs.add(own.jobs)
    day.services.add(own.services)
    for name in Day.SUMS:
        setattr(day, name, getattr(day, name) + getattr(own, name))
    for state, hours in own.host_h.items():
        day.host_h[state] += hours
    for entry, amount in own.repair.items():
        day.repair[named(entry)] = day.repair.get(named(entry), 0.0) + amount
    day.requests |= {local(name): row for name, row in own.requests.items()}
    day.energy_mwh = total([day.energy_mwh, own.energy_mwh])
    day.power = replace(day.power, step_swing_w=max(day.power.step_swing_w, own.power.step_swing_w))
