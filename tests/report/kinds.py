"""A small result of each kind that has a page. Each maker fills a folder, with report.html in it."""

import fleetsim
from fleetsim.cli.main import main
from tests.support import exponential, scenario

FLEET = {
    "fleet": {"hosts": 6},
    "faults": {"dead": {"rate_per_1000_host_days": 50, "fixed_by": {"swap": 1}}},
    "repair": {"remedies": {"swap": {"time_h": exponential(5)}}},
}
PRICED = {"power": {"busy_w": 300, "idle_w": 50}, "costs": {"accelerator_usd": 9000}}
AT_WORK = {
    "run": {"days": 9.5, "replicates": 3},
    "jobs": {"j": {"hosts": 4, "jitter": 0.05, "checkpoint_min": 60, "restart_min": 10}},
}


def run(folder):
    pod = fleetsim.load_scenario("tpu_pod", ["run.replicates=2", "run.days=7", "run.workers=1"])
    fleetsim.simulate(pod).save(folder)


def clusters(folder):
    sites = {"east": FLEET | PRICED, "west": FLEET | PRICED}
    fleetsim.simulate(scenario(run=AT_WORK["run"], clusters=sites, jobs={"j": {"accelerators": 32}})).save(
        folder
    )


def sweep(folder):
    grid = {"jobs.j.jitter": [0.01, 0.02], "fleet.hosts": [4, 10, 5]}
    fleetsim.sweep(scenario(FLEET, PRICED, AT_WORK), grid, out=folder)


def exact(folder):
    fleetsim.exact(scenario(FLEET)).save(folder)


def risk(folder):
    fleetsim.risk(scenario(FLEET, PRICED), years=20).save(folder)


def compare(folder):
    grid = {"fleet.hosts": [4, 6], "jobs.j.checkpoint_min": [60, 600]}
    fleetsim.compare(scenario(FLEET, PRICED, AT_WORK), grid).save(folder)


def explain(folder):
    fleetsim.explain(scenario(FLEET, PRICED, AT_WORK)).save(folder)


def plan(folder):
    base = scenario(FLEET, PRICED, AT_WORK, run={"days": 2, "max_replicates": 10})
    vary = {"fleet.hosts": (4, 6), "jobs.j.restart_min": [10, 20]}
    fleetsim.plan(base, vary, "goodput>=0.9").save(folder)


def allreduce(folder):
    assert main(["allreduce", "--hosts", "8", "--gbyte", "1", "--plot", str(folder / "report.html")]) == 0


def fault_fit(folder):
    fleetsim.calibrate_faults("synthetic_outages", hosts=256, out=folder / "report.yaml")


SAVED = {make.__name__: make for make in (run, clusters, sweep, exact, risk, compare, explain, plan)}
"""Those whose page `fleetsim report` rebuilds."""
KINDS = {**SAVED, "allreduce": allreduce, "fault_fit": fault_fit}
