"""Search, confirm the winner on fresh seeds, and write down the answer."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from fleetsim.errors import InputError, suggest
from fleetsim.results.answer_folder import Answer, fingerprint_of, header_of
from fleetsim.results.contrasts import blind_spots
from fleetsim.results.differences import OF_WHAT_WAS_ASKED, SHARES_OF_USEFUL_TIME, difference_of
from fleetsim.results.folder import files_of, scenario_files
from fleetsim.results.intervals import finite
from fleetsim.results.sweep_folder import row_of
from fleetsim.results.tally import SHARE_METRICS
from fleetsim.studies.batch import Batch, first_instant
from fleetsim.studies.paired import SIZES_DIFFER, jobs_accelerators
from fleetsim.studies.plan.confirmation import best_confirmed
from fleetsim.studies.plan.grid import Choice, Grid
from fleetsim.studies.plan.reasons import reason_for, setting_of
from fleetsim.studies.plan.requirements import Requirement
from fleetsim.studies.plan.search import MAX_TRIED, Search
from fleetsim.studies.plan.trials import CLOSE_LOOK, SEARCH_RISK, Objective, Trials
from fleetsim.studies.warmup import with_warmup
from fleetsim.studies.workers import Pool

_SHOWN = ("goodput", "availability", "cost_usd", "cost_per_useful_hour_usd")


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
        self._most = max(self._run.max_replicates, self._run.replicates)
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
            if each.least_risk(self._most, paired=instant.is_paired) > SEARCH_RISK:
                raise InputError(
                    f"run.max_replicates: {self._most:,} are too few to show {each.text}. "
                    f"Set it to {math.ceil(20 * (1 + instant.is_paired) / (1 - (each.share or 0))):,} or so."
                )

    def answer(self, on_replicate: Callable[[], None] = lambda: None) -> Answer:
        grid, pool = self._grid, Pool(self._run.workers, on_replicate)
        warmed = [with_warmup(grid.prepared(end), pool) for end in self._ends]
        trials = Trials(grid, pool, max(each.run.known_warmup_days for each in warmed), self._most)
        trials.grow(grid.corners)
        objective = self._objective(trials)
        self._refuse_undefined(trials, objective)
        search = Search(trials, self._requirements, objective)
        while not (confirmed := best_confirmed(search, trials, self._requirements, self._run)):
            closest = self._closest(trials, search)
            if closest in search.barred or not trials.surely_meets(closest, self._requirements):
                break  # Else the replicates that it just got have cleared it.
        choice = confirmed[0] if confirmed else None
        shown, batch = confirmed or (closest, trials.batches[closest])
        if (
            choice is not None
            and objective.is_metric
            and trials.merit(choice, objective, trials.most) == -math.inf
        ):
            raise InputError(
                f"run.days: {objective.names[0]} has no mean for any choice that meets the requirements. "
                "It is undefined, or the end of the run hides it."
            )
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
            "requirements": [_standing(each, batch) for each in self._requirements],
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

    def _closest(self, trials: Trials, search: Search) -> Choice:
        """Of those that were too close to call, or else of the few that look it, on enough replicates."""
        count = min(max(self._run.replicates, CLOSE_LOOK), trials.most)

        def ranked(choices: Sequence[Choice]) -> list[Choice]:
            common = trials.count(*choices)
            return sorted(
                choices, key=lambda choice: (-trials.safety(choice, self._requirements, common), choice)
            )

        longest_tried = max(trials.batches, key=trials.count)
        few = self._too_close(trials, search) or [
            *ranked(list(trials.batches))[:3],
            longest_tried,
            self._grid.corners[-1],
        ]
        trials.grow(few, count)
        return ranked(few)[0]

    def _too_close(self, trials: Trials, search: Search) -> list[Choice]:
        verdicts = {choice: self._verdict(trials, search, choice) for choice in trials.batches}
        return [
            choice
            for choice, verdict in verdicts.items()
            if verdict == "not confirmed" or (verdict == "undecided" and trials.count(choice) >= trials.most)
        ]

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
            "requirements": [_standing(each, batch) for each in self._requirements],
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
            yield f"The search stopped at {MAX_TRIED:,} choices, and may have missed the best."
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
        if (
            objective.names[0] in OF_WHAT_WAS_ASKED
            and len({jobs_accelerators(each.prepared) for each in self._instants}) > 1
        ):
            yield SIZES_DIFFER
        if choice is None:
            return
        if close := [each for each in self._too_close(trials, search) if search.beats(each, choice)]:
            more = f", and {len(close) - 1} more" if close[1:] else ""
            yield (
                f"A better choice was too close to a limit to call: {setting_of(trials, close[0])}{more}. "
                f"A higher run.max_replicates may show that it meets the requirements."
            )
        for axis, index in zip(self._grid.axes, choice, strict=True):
            if end := axis.open_end(index):
                yield f"{axis.key} is at the {end} end of its range, so a better choice may lie beyond."


def _standing(requirement: Requirement, batch: Batch) -> dict[str, Any]:
    values = batch.values(requirement.metric)
    slack = requirement.slack(values, paired=batch.is_paired)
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
