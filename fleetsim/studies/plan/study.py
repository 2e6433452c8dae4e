"""Search, confirm the winner on fresh seeds, and write down the answer."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from fleetsim.errors import InputError, suggest
from fleetsim.results.answer_folder import Answer, fingerprint_of, header_of
from fleetsim.results.contrasts import blind_spots
from fleetsim.results.differences import SHARES_OF_USEFUL_TIME, difference_of
from fleetsim.results.folder import files_of, scenario_files
from fleetsim.results.intervals import finite
from fleetsim.results.sweep_folder import row_of
from fleetsim.results.tally import SHARE_METRICS
from fleetsim.scenario.run import MAX_REPLICATES
from fleetsim.studies.batch import Batch, first_instant
from fleetsim.studies.plan.grid import Choice, Grid
from fleetsim.studies.plan.reasons import reason_for, setting_of
from fleetsim.studies.plan.requirements import FIRST_RISK, LATER_RISK, RISK, Requirement
from fleetsim.studies.plan.search import MAX_TRIED, Search
from fleetsim.studies.plan.trials import CLOSE_LOOK, Objective, Trials
from fleetsim.studies.warmup import with_warmup
from fleetsim.studies.workers import Pool

_FEWEST_FRESH = 60
"""Enough to meet, 19 times in 20, a kind of bad replicate that comes once in 20."""
_SHOWN = ("goodput", "availability", "cost_usd", "cost_per_useful_hour_usd")


class _Evidence(NamedTuple):
    choice: Choice
    batch: Batch
    risk: float
    """Of each bound."""


class Plan:
    """Making one checks the input."""

    kind = "plan"

    def __init__(
        self, grid: Grid, require: Sequence[str], minimize: str | None, maximize: str | None
    ) -> None:
        if minimize is not None and maximize is not None:
            raise InputError("--maximize: a plan has one objective. Make the other a --require.")
        self._grid, self._requirements = grid, list(dict.fromkeys(map(Requirement.parse, require)))
        self._goal, self._sign = (minimize, 1) if maximize is None else (maximize, -1)
        if not self._requirements and self._goal is None:
            raise InputError(
                "--require: is needed, as in --require 'goodput>=0.9'. Or give --minimize or --maximize."
            )
        self._ends = list(dict.fromkeys([grid.corners[0], grid.corners[-1]]))
        self._run = grid.prepared(self._ends[0]).run
        self._instants = [first_instant(grid.prepared(end)) for end in self._ends]
        for instant in self._instants:
            self._check_names(instant)
        axes = [(axis.key, axis.is_span, str(axis.values)) for axis in grid.axes]
        asked = [requirement.text for requirement in self._requirements], self._goal, self._sign
        self.fingerprint = fingerprint_of([[grid.prepared(c).fingerprint for c in grid.corners], axes, asked])

    def _check_names(self, instant: Batch) -> None:
        keys = [axis.key for axis in self._grid.axes]
        if self._goal is not None and self._goal not in (*keys, *instant.names):
            raise InputError(
                f"--{'minimize' if self._sign > 0 else 'maximize'}: '{self._goal}' is no varied key and no "
                f"metric. {suggest(self._goal, [*keys, *instant.names])}"
            )
        for each in self._requirements:
            instant.require([each.metric], "--require")
            if each.metric.rpartition(".")[2] in SHARE_METRICS and each.limit > 1:
                raise InputError(
                    f"--require: {each.metric} is a share of 1. Write 0.9 or 90%, not {each.limit:g}."
                )
            if (fewest := each.fewest_replicates * (1 + instant.is_paired)) > self._run.max_replicates:
                raise InputError(
                    f"run.max_replicates: is {self._run.max_replicates:,}, and showing {each.text} takes at "
                    f"least {fewest:,}. Allow a few times that."
                )

    def answer(self, on_replicate: Callable[[], None] = lambda: None) -> Answer:
        grid, pool = self._grid, Pool(self._run.workers, on_replicate)
        warmed = [with_warmup(grid.prepared(end), pool) for end in self._ends]
        trials = Trials(
            grid, pool, max(each.run.known_warmup_days for each in warmed), self._run.max_replicates
        )
        trials.grow(grid.corners)
        objective = self._objective(trials)
        self._refuse_undefined(trials, objective)
        search = Search(trials, self._requirements, objective)
        confirmed = self._confirmed(trials, search, pool)
        choice = confirmed.choice if confirmed else None
        shown, batch, risk = confirmed or self._closest(trials)
        reason = reason_for(trials, self._requirements, shown) if choice is None else None
        record = batch.record()
        warnings = [
            *(self._doubts(trials, search, objective, choice)),
            *(warning for each in warmed for warning in each.warnings),
            *record.summary["warnings"],
        ]
        document = {
            **header_of(self.fingerprint, list(dict.fromkeys(warnings)), record),
            "feasible": choice is not None,
            "choice": None if choice is None else grid.values(choice),
            "closest": grid.values(shown) if choice is None else None,
            "overrides": grid.overrides(shown),
            "reason": reason,
            "objective": {
                "goal": "minimize" if objective.sign > 0 else "maximize",
                "names": list(objective.names),
            },
            "requirements": [_standing(each, batch, risk) for each in self._requirements],
            "metrics": record.summary["metrics"],
            "goodput_budget": record.summary["goodput_budget"],
            "choices": grid.size,
            "replicates_spent": pool.replicates,
            "tried": [
                self._row(trials, search, objective, each, shown, choice) for each in sorted(trials.batches)
            ],
        }
        run = "closest" if choice is None else "confirmation"
        files = {f"{run}/{name}": content for name, content in files_of(record).items()}
        if choice is None:
            return Answer(self.kind, document, files)
        return Answer(
            self.kind, document, {**files, **scenario_files(record.scenario, record.inputs)}, record.scenario
        )

    def _objective(self, trials: Trials) -> Objective:
        keys = [axis.key for axis in self._grid.axes]
        if self._goal is not None:
            return Objective([self._goal], self._goal not in keys, self._sign)
        is_priced = any(any(batch.values("cost_usd")) for batch in trials.batches.values())
        return Objective(["cost_usd"] if is_priced else keys, is_priced, 1)

    def _refuse_undefined(self, trials: Trials, objective: Objective) -> None:
        named = {each.metric: "--require" for each in self._requirements}
        if objective.is_metric:
            named.setdefault(objective.names[0], "--minimize" if objective.sign > 0 else "--maximize")
        for name, flag in named.items():
            if all(math.isnan(value) for batch in trials.batches.values() for value in batch.values(name)):
                hint = " It needs a job, and 7 days or more." if name.endswith("week_goodput") else ""
                raise InputError(f"{flag}: {name} is undefined at every end of the ranges.{hint}")

    def _confirmed(self, trials: Trials, search: Search, pool: Pool) -> _Evidence | None:
        """The best choice that also passes on a seed of its own."""
        while (choice := search.best()) is not None:
            fresh = trials.new_batch(choice, seed=self._run.seed + (2 + len(search.barred)) * MAX_REPLICATES)
            allowed = LATER_RISK if search.barred else FIRST_RISK
            if risk := self._confirm(fresh, trials.count(choice), allowed, pool):
                return _Evidence(choice, fresh, risk)
            search.barred.add(choice)
        return None

    def _confirm(self, fresh: Batch, searched: int, allowed: float, pool: Pool) -> float | None:
        """The risk at which it passed, if it did. The last look gets half, and the others share the rest."""
        most = self._run.max_replicates
        looks = [min(max(searched, self._run.replicates, _FEWEST_FRESH), most)]
        while looks[-1] < most:
            looks.append(min(2 * looks[-1], most))
        for count in looks:
            pool.grow([fresh], count)
            risk = allowed if len(looks) == 1 else allowed / 2 / (1 if count == most else len(looks) - 1)
            slacks = [
                r.slack(fresh.values(r.metric), risk, paired=fresh.is_paired) for r in self._requirements
            ]
            if all(slack.low >= 0 for slack in slacks):
                return risk
            if any(slack.high < 0 for slack in slacks):
                break
        return None

    def _closest(self, trials: Trials) -> _Evidence:
        """Of the few that look it, on enough replicates to report."""
        count = min(max(self._run.replicates, CLOSE_LOOK), trials.most)

        def ranked(choices: Sequence[Choice]) -> list[Choice]:
            common = trials.count(*choices)
            return sorted(
                choices, key=lambda choice: (-trials.safety(choice, self._requirements, common), choice)
            )

        longest_tried = max(trials.batches, key=trials.count)
        trials.grow(few := [*ranked(list(trials.batches))[:3], longest_tried, self._grid.corners[-1]], count)
        closest = ranked(few)[0]
        return _Evidence(closest, trials.batches[closest], RISK)

    def _row(
        self,
        trials: Trials,
        search: Search,
        objective: Objective,
        choice: Choice,
        shown: Choice,
        chosen: Choice | None,
    ) -> dict[str, Any]:
        batch = trials.batches[choice]
        names = [
            *(each.metric for each in self._requirements),
            *(objective.names if objective.is_metric else ()),
            *_SHOWN,
        ]
        compared = objective.names[0] if objective.is_metric else "cost_usd"
        extra = difference_of(
            trials.batches[shown].values(compared), batch.values(compared), paired=batch.is_paired
        )
        return {
            "overrides": self._grid.values(choice),
            "verdict": "chosen" if choice == chosen else self._verdict(trials, search, choice),
            "replicates": batch.count,
            "requirements": [_standing(each, batch, RISK) for each in self._requirements],
            "metrics": {name: batch.entry(name) for name in names},
            "extra": {compared: extra.entry},
        }

    def _verdict(self, trials: Trials, search: Search, choice: Choice) -> str:
        slacks = [trials.slack(choice, each) for each in self._requirements]
        if any(slack.high < 0 for slack in slacks):
            return "fails"
        if choice in search.barred:
            return "not confirmed"
        return "meets" if all(slack.low >= 0 for slack in slacks) else "undecided"

    def _doubts(
        self, trials: Trials, search: Search, objective: Objective, choice: Choice | None
    ) -> Iterator[str]:
        if search.was_cut_short:
            yield f"The search stopped at {MAX_TRIED:,} choices, so a better one may exist. Narrow the ranges."
        named = {
            name.rpartition(".")[2] for name in (*(r.metric for r in self._requirements), *objective.names)
        }
        if (
            named & SHARES_OF_USEFUL_TIME
            and len({each.entry("step_mean_s")["mean"] for each in self._instants}) > 1
        ):
            yield from blind_spots(
                [row_of(self._grid.values(end), trials.batches[end].record().summary) for end in self._ends]
            )
        if choice is None:
            return
        close = [
            each
            for each in trials.batches
            if self._verdict(trials, search, each) in ("undecided", "not confirmed")
            and (each in search.barred or trials.count(each) >= trials.most)
            and search.beats(each, choice)
        ]
        if close:
            more = f", and {len(close) - 1} more" if close[1:] else ""
            yield (
                f"A better choice was too close to a limit to call: {setting_of(trials, close[0])}{more}. "
                f"A higher run.max_replicates may show that it meets the requirements."
            )
        for axis, index in zip(self._grid.axes, choice, strict=True):
            if end := axis.open_end(index):
                yield f"{axis.key} is at the {end} end of its range, so a better choice may lie beyond."


def _standing(requirement: Requirement, batch: Batch, risk: float) -> dict[str, Any]:
    values = batch.values(requirement.metric)
    slack = requirement.slack(values, risk, paired=batch.is_paired)
    on_mean = requirement.share is None
    return {
        "text": requirement.text,
        "metric": requirement.metric,
        "limit": requirement.limit,
        "share": requirement.share,
        "value": batch.entry(requirement.metric)["mean"]
        if on_mean
        else finite(requirement.value_at(slack.estimate)),
        "bound": finite(requirement.value_at(slack.low)),
        "share_met": requirement.share_met(values),
        "met": slack.low >= 0,
    }
