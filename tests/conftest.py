import gc
import os
import sys

import pytest
from hypothesis import HealthCheck, settings

# The test runner fills the cores already. A run that asks for a number of workers still gets them.
os.environ.setdefault("LOKY_MAX_CPU_COUNT", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Otherwise each of the runner's processes, and each command that a test starts, compiles everything anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

pytest.register_assert_rewrite("tests.support")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Spare the garbage collector from walking the modules and the collected tests again and again."""
    gc.freeze()
