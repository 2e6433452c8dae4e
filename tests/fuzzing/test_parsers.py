"""Damaged input gives a sound result or a refusal. For a long run, set FUZZ_INPUTS=100000 and FUZZ_SEED."""

import os
import random

import pytest

from tests.fuzzing.mutations import damaged_file, damaged_text
from tests.fuzzing.targets import TARGETS, is_accepted

INPUTS, SEED = int(os.environ.get("FUZZ_INPUTS", "120")), os.environ.get("FUZZ_SEED", "0")


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_is_read_soundly_or_refused(name, tmp_path):
    target, rng, outcomes = TARGETS[name], random.Random(name + SEED), set()
    for sample in target.samples:
        assert is_accepted(target, sample.encode() if target.is_file else sample, 0, tmp_path), sample
    for _ in range(INPUTS):
        content = (damaged_file if target.is_file else damaged_text)(rng, rng.choice(target.samples))
        choice = rng.randrange(30)
        try:
            outcomes.add(is_accepted(target, content, choice, tmp_path))
        except Exception as error:
            error.add_note(f"With the settings {choice}, the input was {content!r}")
            raise
    assert outcomes == {True, False}
