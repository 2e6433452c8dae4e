"""Seeded scenarios that `exact` can solve. Faults are frequent, so that they stack and queue."""

import random

import fleetsim
from tests.support import exponential, scenario

RUN = {"days": 6, "warmup_days": 3, "replicates": 50}


def duration(rng, mean):
    return rng.choice(
        [
            exponential(mean),
            {"dist": "weibull", "mean": mean, "shape": 1},
            {"dist": "gamma", "mean": mean, "shape": 2},
            {"dist": "mixture", "weights": [3, 1], "means": [mean / 2, mean * 2.5]},
        ]
    )


def _fault(rng, rate, **keys):
    fixed_by = {"reboot": rng.uniform(0.2, 0.8), "swap": rng.uniform(0.7, 1)}
    return {"rate_per_1000_host_days": rate * rng.uniform(0.7, 1.3), "fixed_by": fixed_by, **keys}


def _with(**faults):
    return {"faults": faults}


def ladder(rng):
    other = _fault(rng, 200, symptom="dead", fixed_by={"swap": 1}, clears_h=duration(rng, 2))
    return _with(dead={"detect_h": duration(rng, 2)}, other={**other, "detect_h": duration(rng, 3)})


def under_a_job(rng):
    blip = _fault(rng, 300, fixed_by={}, detect_h=duration(rng, 1), clears_h=duration(rng, 4))
    return _with(blip=blip) | {"jobs": {"j": {"hosts": 2, "restart_min": 10}}}


def hidden_stragglers(rng):
    clocks = {"detect_h": exponential(rng.uniform(2, 4)), "clears_h": exponential(rng.uniform(2, 4))}
    return _with(slow=_fault(rng, 300, effect="straggle", idle_factor=1.5, **clocks))


def last_nic(rng):
    clocks = {"detect_h": exponential(rng.uniform(4, 8)), "clears_h": duration(rng, 12)}
    flap = _fault(rng, 1200, effect="nic_down", fixed_by={}, **clocks)
    return _with(flap=flap) | {"fleet": {"nics_per_host": 2}}


def corruption(rng):
    return _with(wrong=_fault(rng, 300, effect="corrupt", detect_h=exponential(rng.uniform(1, 3))))


def worsening(rng):
    course = {"detect_h": None, "worsens_to": "dead", "worsens_h": exponential(rng.uniform(6, 12))}
    return _with(weak=_fault(rng, 500, effect="latent", **course))


def relapse(rng):
    return _with(dead={"relapses": {"reboot": 0.8, "swap": 0.2}, "relapse_h": duration(rng, 10)})


def lemons(rng):
    return _with(dead={"lemon_factor": rng.uniform(2, 3)}) | {"fleet": {"lemon_share": 0.3}}


def regimes(rng):
    storm = {"mean_days": 0.1, "rate_factor": {"dead": rng.uniform(3, 5)}, "next": {"calm": 1, "lull": 3}}
    return {
        "regimes": {"calm": {"mean_days": 0.3}, "storm": storm, "lull": {"mean_days": 0.2, "rate_factor": 0}}
    }


def dead_accelerators(rng):
    life = {"life_days": exponential(3), "detect_h": duration(rng, 2), "fixed_by": {"swap": 0.9}}
    off = _fault(rng, 500, effect="accelerator_down", fixed_by={}, clears_h=exponential(10))
    faults = _with(gpu={"effect": "accelerator_down", **life}, off=off)
    return faults | {"fleet": {"accelerators_per_host": 3}}


def crew(rng):
    shifts = {"always": {"technicians": rng.choice([1, 2])}}
    return _with(dead={"detect_h": exponential(1)}) | {"repair": {"shifts": shifts}}


def crew_for_two_remedies(rng):
    remedies = {"reboot": {"technician": True}, "swap": {"part": None}}
    return {"fleet": {"hosts": 5}, "repair": {"remedies": remedies, "shifts": {"always": {}}}}


def stock(rng):
    parts = {"board": {"stock": rng.choice([0, 1, 2]), "lead_time_h": duration(rng, 10)}}
    return {"parts": parts, "repair": {"remedies": {"swap": {"time_h": 0}}}}


def crew_and_stock(rng):
    parts = {"board": {"stock": 1, "lead_time_h": exponential(rng.uniform(6, 10))}}
    return {"fleet": {"hosts": 5}, "parts": parts, "repair": {"shifts": {"always": {}}}}


FAMILIES = (
    ladder,
    under_a_job,
    hidden_stragglers,
    last_nic,
    corruption,
    worsening,
    relapse,
    lemons,
    regimes,
    dead_accelerators,
    crew,
    crew_for_two_remedies,
    stock,
    crew_and_stock,
)


def generated(family, seed, **run):
    rng = random.Random(f"{family.__name__} {seed}")
    remedies = {
        "reboot": {"time_h": duration(rng, rng.uniform(1, 2))},
        "swap": {"time_h": duration(rng, rng.uniform(4, 7)), "technician": True, "part": "board"},
    }
    base = {
        "run": {**RUN, "seed": rng.randrange(10**9), **run},
        "fleet": {"hosts": 6},
        "faults": {"dead": _fault(rng, 500)},
        "repair": {"remedies": remedies, "playbooks": {"dead": ["reboot", "swap"]}},
        "parts": {"board": {}},
    }
    return scenario(base, family(rng))


def figures(exact):
    """By their columns in a simulation's `replicates`."""
    metrics, states = exact.summary["metrics"], exact.summary["host_states"]
    named = {name: metrics[name]["mean"] for name in ("availability", "accelerator_availability", "faults")}
    return named | {f"host_states.{state}": entry["mean"] for state, entry in states.items()}


def coverage(seeds, replicates):
    """The share of seeds whose 95% interval for availability holds the exact value."""

    def small(seed):
        return scenario(
            run={"days": 1.5, "warmup_days": 0.5, "replicates": replicates, "seed": seed},
            fleet={"hosts": 4},
            faults={"dead": {"rate_per_1000_host_days": 2000, "fixed_by": {"swap": 1}}},
            repair={
                "remedies": {"swap": {"time_h": exponential(2), "technician": True}},
                "shifts": {"all": {}},
            },
        )

    exact = figures(fleetsim.exact(small(0)))["availability"]
    entries = (fleetsim.simulate(small(seed)).summary["metrics"]["availability"] for seed in range(seeds))
    return sum(entry["low"] <= exact <= entry["high"] for entry in entries) / seeds
