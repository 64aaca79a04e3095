"""Catches a silent loss of vectorisation with no timing. ./run.sh benchmark budgets renews the budgets."""

import platform

import instruction_counts
import pytest

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the budgets are for AVX2")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return instruction_counts.build(tmp_path_factory.mktemp("instructions"))


@pytest.mark.parametrize(("case", "budget"), instruction_counts.budgets().items())
def test_the_audio_path_stays_within_its_budget(program, case, budget):
    assert budget / 2 < instruction_counts.thousands(program, case) <= budget
