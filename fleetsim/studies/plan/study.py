"""Search, confirm the winner on fresh seeds, and write down the answer."""

import math
from collections.abc import Callable, Iterator, Sequence

from fleetsim.errors import InputError, suggest
from fleetsim.results.answer_folder import Answer, header_of
from fleetsim.results.contrasts import blind_spots, sizes_differ
from fleetsim.results.differences import OF_WHAT_WAS_ASKED, SHARES_OF_USEFUL_TIME
from fleetsim.results.fingerprints import fingerprint_of
from fleetsim.results.run_folder import files_of
from fleetsim.results.scenario_copy import scenario_files
from fleetsim.results.sweep_rows import row_of
from fleetsim.results.tally import SHARE_METRICS
from fleetsim.studies.batch import Batch, first_instant
from fleetsim.studies.caveats.rosters import of_a_cut_week
from fleetsim.studies.effort import most_replicates
from fleetsim.studies.healthy import healthy_of
from fleetsim.studies.paired import SIZES_DIFFER
from fleetsim.studies.plan.confirmation import best_confirmed, doubts_about_size
from fleetsim.studies.plan.findings import close_calls, doubts_about, standing_of, tried_rows
from fleetsim.studies.plan.grid import Choice, Grid
from fleetsim.studies.plan.reasons import reason_for
from fleetsim.studies.plan.requirements import Requirement
from fleetsim.studies.plan.search import Search
from fleetsim.studies.plan.trials import CLOSE_LOOK, SEARCH_RISK, Objective, Trials
from fleetsim.studies.warmup import with_warmup
from fleetsim.studies.workers import Pool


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
        self._most = min(most_replicates(grid.prepared(end)) for end in self._ends)
        for end in self._ends:
            self._check_names(first_instant(grid.prepared(end)))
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
        shown, fresh = self._decide(search)
        choice, batch = (shown, fresh) if fresh else (None, trials.batches[shown])
        reason = None if fresh else reason_for(trials, self._requirements, shown)
        record = batch.record()
        warnings = [
            *self._blind_spots(trials, objective),
            *doubts_about(search, choice),
            *of_a_cut_week(warmed),
            *(doubts_about_size(fresh) if fresh else ()),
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
            "requirements": [standing_of(each, batch) for each in self._requirements],
            "metrics": record.summary["metrics"],
            "goodput_budget": record.summary["goodput_budget"],
            "choices": grid.size,
            "replicates_spent": pool.replicates,
            "tried": list(tried_rows(search, shown, is_chosen=choice is not None)),
        }
        run = "closest" if choice is None else "confirmation"
        files = {f"{run}/{name}": content for name, content in files_of(record).items()}
        if choice is None:
            return Answer(self.kind, document, files)
        return Answer(
            self.kind, document, {**files, **scenario_files(record.scenario, record.inputs)}, record.scenario
        )

    def _decide(self, search: Search) -> tuple[Choice, Batch | None]:
        """The winner and the replicates that confirmed it; or the closest choice, and none."""
        trials, objective = search.trials, search.objective
        while not (confirmed := best_confirmed(search, self._run)):
            closest = self._closest(search)
            # The replicates that it just got may have cleared it.
            if closest in search.barred or not trials.surely_meets(closest, self._requirements):
                return closest, None
        if objective.is_metric and trials.merit(confirmed[0], objective, trials.most) == -math.inf:
            raise InputError(
                f"run.days: {objective.names[0]} has no mean for any choice that meets the requirements. "
                "It is undefined, or the end of the run hides it."
            )
        return confirmed

    def _objective(self, trials: Trials) -> Objective:
        keys = [axis.key for axis in self._grid.axes]
        is_priced = any(any(batch.values("cost_usd")) for batch in trials.batches.values())
        if self._goal is not None:
            if self._goal.startswith("cost_") and not is_priced:
                raise InputError(f"costs: nothing has a price, so {self._goal} cannot rank the choices.")
            return Objective([self._goal], self._goal not in keys, self._sign)
        return Objective(["cost_usd"] if is_priced else keys, is_priced, 1)

    def _refuse_undefined(self, trials: Trials, objective: Objective) -> None:
        named = {each.metric: "--require" for each in self._requirements}
        if objective.is_metric:
            named.setdefault(objective.names[0], "--minimize" if objective.sign > 0 else "--maximize")
        for name, flag in named.items():
            if all(math.isnan(value) for batch in trials.batches.values() for value in batch.values(name)):
                hint = " It needs a job, and 7 days or more." if name.endswith("week_goodput") else ""
                raise InputError(f"{flag}: {name} is undefined at every end of the ranges.{hint}")

    def _closest(self, search: Search) -> Choice:
        """Of those that were too close to call, or else of the few that look it, on enough replicates."""
        trials = search.trials
        count = min(max(self._run.replicates, CLOSE_LOOK), trials.most)

        def ranked(choices: Sequence[Choice]) -> list[Choice]:
            common = trials.count(*choices)
            return sorted(
                choices, key=lambda choice: (-trials.safety(choice, self._requirements, common), choice)
            )

        longest_tried = max(trials.batches, key=trials.count)
        few = close_calls(search) or [
            *ranked(list(trials.batches))[:3],
            longest_tried,
            self._grid.corners[-1],
        ]
        trials.grow(few, count)
        return ranked(few)[0]

    def _blind_spots(self, trials: Trials, objective: Objective) -> Iterator[str]:
        names = [*(each.metric for each in self._requirements), *objective.names]
        healthy = {end: {"healthy": healthy_of(self._grid.prepared(end))} for end in self._ends}
        if SHARES_OF_USEFUL_TIME & {name.rpartition(".")[2] for name in names} and self._has_work():
            summaries = {end: trials.batches[end].record().summary for end in self._ends}
            yield from blind_spots([row_of(self._grid.values(e), summaries[e]) | healthy[e] for e in healthy])
        if sizes_differ(list(healthy.values())) and objective.names[0] in OF_WHAT_WAS_ASKED:
            yield SIZES_DIFFER

    def _has_work(self) -> bool:
        clusters = (own.scenario for end in self._ends for own in self._grid.prepared(end).clusters)
        return any(each.jobs or each.services or each.queue.has_jobs for each in clusters)
