"""Repairs that waited for one another."""

from collections.abc import Iterator

from fleetsim.results.tally import Tally


def jams(tally: Tally) -> Iterator[str]:
    """A deadlock that the policy broke is only counted."""
    livelocked = [n for n, hosts in enumerate(tally.values("surprises", "livelock.hosts")) if hosts]
    standing = [n for n, hosts in enumerate(tally.values("surprises", "deadlock.hosts")) if hosts]
    stuck = tally.values("surprises", "hosts_stuck")
    for what, replicates, how in (
        ("deadlock", sorted(set(standing) - set(livelocked)), "each waited for another's repair"),
        ("livelock", livelocked, "had given up and tried again without ever starting"),
    ):
        if not replicates:
            continue
        first, most = replicates[0], max(stuck[n] for n in replicates)
        time_h = tally.values("surprises", f"{what}.time_h")[first]
        when = f"hour {time_h:,.1f}{' (in the warm-up)' if time_h < 0 else ''}"
        left = f" Up to {most:,.0f} hosts were still stuck at the end, so the means depend on run.days."
        yield (
            f"Repairs {what}ed in {len(replicates)} of {len(stuck)} replicates. In replicate {first}, at "
            f"{when}, hosts {_hosts(tally, what, first)} {how}.{left if most else ''} "
            f"policy.repair=joint repairs such hosts together."
        )


def _hosts(tally: Tally, what: str, replicate: int) -> str:
    count = int(tally.values("surprises", f"{what}.hosts")[replicate])
    named: list[str] = []
    # They rise, so a later 0 is one that was not recorded.
    while (host := tally.values("surprises", f"{what}.host.{len(named)}")[replicate]) or not named:
        named.append(f"{host:.0f}")
    if count > len(named):
        named.append(f"{count - len(named):,} more")
    return f"{', '.join(named[:-1])} and {named[-1]}"
