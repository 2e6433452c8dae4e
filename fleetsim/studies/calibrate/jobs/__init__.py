"""From a job log to the queue of a scenario."""

from fleetsim.studies.calibrate.jobs.study import calibrate_jobs

__all__ = ["calibrate_jobs"]
