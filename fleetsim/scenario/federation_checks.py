"""Plain data to a checked federation, whose clusters are each checked as a scenario of their own."""

import re
from collections.abc import Mapping
from typing import Any

from fleetsim.errors import InputError, within_cluster
from fleetsim.scenario.checks import check
from fleetsim.scenario.federation import MAX_CLUSTERS, OWN_RUN_KEYS, Federation, Member
from fleetsim.scenario.geometry import footprint_for
from fleetsim.scenario.limits import check_names, check_total_size
from fleetsim.scenario.members import as_one, misfit_of, with_region, with_shared
from fleetsim.scenario.queue import LOGGED
from fleetsim.scenario.references import require, require_distinct
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.site_checks import check_incident
from fleetsim.scenario.validation import parse, validate_as


def clusters_in(data: dict[str, Any]) -> dict[str, dict[str, Any]]:
    clusters = data["clusters"]
    if not isinstance(clusters, dict) or not 0 < len(clusters) <= MAX_CLUSTERS:
        raise InputError(f"clusters: should be a mapping of 1 to {MAX_CLUSTERS} names to scenarios.")
    for name, cluster in clusters.items():
        if not re.fullmatch(r"[^./]{1,200}", name):
            raise InputError(f"clusters.{name}: a cluster's name should hold no '.' and no '/'.")
        if not isinstance(cluster, dict):
            raise InputError(f"clusters.{name}: should be a shipped name, a path, or a scenario's keys.")
    return clusters


def validate_federation(data: dict[str, Any]) -> Federation:
    if misplaced := [key for key in data if key in Scenario.model_fields.keys() - Federation.model_fields]:
        raise InputError(f"{misplaced[0]}: belongs to one cluster, as clusters.NAME.{misplaced[0]}.")
    shared = parse(Federation, {**data, "clusters": {}}, ".".join)
    check_names(shared)
    members = {}
    for name, cluster in clusters_in(data).items():
        with within_cluster(name):
            members[name] = validate_as(Member, {**cluster, "run": _run_of(shared, cluster.get("run", {}))})
    federation = shared.model_copy(update={"clusters": members})
    _check_names(federation)
    _check_workloads(federation)
    _check_depots(federation)
    for name in members:
        try:
            check(with_shared(federation, name))
        except InputError as error:
            raise InputError(f"{error} This is in the cluster '{name}'.") from None
    check_total_size(federation, {name: with_region(federation, name) for name in members})
    return federation


def _run_of(shared: Federation, own: object) -> object:
    if not isinstance(own, dict):
        return own
    if key := next((key for key in own if key not in OWN_RUN_KEYS), None):
        raise InputError(f"run.{key}: all clusters share one run. Set run.{key} beside clusters.")
    return shared.run.model_dump(exclude=set(OWN_RUN_KEYS)) | own


def _check_names(federation: Federation) -> None:
    members, queue = federation.clusters, federation.queue
    regions = {member.region for member in members.values() if member.region}
    for name, incident in federation.incidents.items():
        check_incident(f"incidents.{name}", incident)
        require(f"incidents.{name}.region", incident.region, sorted(regions), "the regions of clusters")
    bound: dict[str, Mapping[str, object]] = {
        "jobs": federation.jobs,
        "queue.classes": queue.classes,
        "depots": federation.depots,
    }
    for section, entries in bound.items():
        for name, entry in entries.items():
            if "/" in name:
                raise InputError(f"{section}.{name}: should hold no '/', which marks a cluster's own names.")
            for cluster in federation.clusters_for(entry):
                require(f"{section}.{name}.clusters", cluster, members, "clusters")
    for name, member in members.items():
        key = f"clusters.{name}"
        require_distinct({f"{key}.incidents": member.incidents, "incidents": federation.incidents})
        if LOGGED in member.queue.all_classes.keys() & queue.all_classes.keys():
            raise InputError(
                f"{key}.queue: has the class '{LOGGED}' of a job log, as the global queue has. "
                f"Keep the logs of clusters, or the global one."
            )
        own = [*member.jobs, *member.queue.all_classes, *member.services]
        require_distinct({key: set(own), "jobs": federation.jobs, "queue.classes": queue.all_classes})
    whole = as_one(federation)
    require("run.headline_job", federation.run.headline_job, whole.jobs, "jobs, or as CLUSTER/NAME")
    require("run.headline_service", federation.run.headline_service, whole.services, "CLUSTER/NAME")


def _check_workloads(federation: Federation) -> None:
    members = federation.clusters
    for name, job in federation.jobs.items():
        if not job.accelerators or job.hosts:
            raise InputError(
                f"jobs.{name}.accelerators: is required for a global job, in place of hosts, "
                f"since clusters' hosts differ."
            )
        misfits = {c: misfit_of(members[c], name, job) for c in federation.clusters_for(job)}
        if (any if job.clusters else all)(misfits.values()):
            cluster, reason = next(each for each in misfits.items() if each[1])
            others = "" if job.clusters or len(members) == 1 else ", and no other can run it either"
            raise InputError(f"{reason} This is in the cluster '{cluster}'{others}.")
    for name, each in federation.queue.classes.items():
        key, sizes = f"queue.classes.{name}", each.sizes(federation.largest_cluster_accelerators)
        if not sizes:
            raise InputError(f"{key}.max_accelerators: should be at least min_accelerators.")
        if each.jobs_per_day and not any(
            footprint_for(members[cluster], sizes[-1]) for cluster in federation.clusters_for(each)
        ):
            raise InputError(f"{key}.max_accelerators: no cluster could run a job of {sizes[-1]:,}.")


def _check_depots(federation: Federation) -> None:
    supplier: dict[tuple[str, str], str] = {}
    for name, depot in federation.depots.items():
        key = f"depots.{name}"
        if depot.stock is None:
            raise InputError(f"{key}.stock: is required.")
        if depot.reorder_point is not None and depot.reorder_point > depot.stock:
            raise InputError(f"{key}.reorder_point: should be at most {key}.stock ({depot.stock}).")
        for cluster in federation.clusters_for(depot):
            parts, own = federation.clusters[cluster].parts, f"clusters.{cluster}.parts"
            require(f"{key}.part", depot.part, parts, own)
            if parts[depot.part].stock is None:
                raise InputError(
                    f"{own}.{depot.part}.stock: is unlimited, so {key} would never be asked. "
                    f"Give a number: 0 if all parts lie in the depot."
                )
            if supplier.setdefault((cluster, depot.part), name) != name:
                other = supplier[cluster, depot.part]
                raise InputError(f"{key}.clusters: depots.{other} supplies '{cluster}' with this part too.")
