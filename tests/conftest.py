import gc
import os
import sys
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

# The test runner fills the cores already. A run that asks for a number of workers still gets them.
os.environ.setdefault("LOKY_MAX_CPU_COUNT", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Otherwise each of the runner's processes, and each command that a test starts, compiles everything anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

# A replicate is one web of cycles that lives until it ends, so looking for garbage often finds little.
gc.set_threshold(10_000, 20)

pytest.register_assert_rewrite("tests.support", "tests.invariants")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def no_waiting_for_the_disk():
    """Only a power cut could tell. The commands that run in a process of their own still wait."""
    with patch("os.fsync", os.fstat):
        yield


def pytest_collection_finish():
    """Spare the garbage collector from walking the modules and the collected tests again and again."""
    gc.freeze()
