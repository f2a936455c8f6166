import math

import pytest

from toikake.core.threads import in_batches, in_threads
from toikake.runs.spreading import in_workers


def test_workers_give_results_in_order():
    assert list(in_workers(math.isqrt, range(5_000), 2)) == list(map(math.isqrt, range(5_000)))


def test_an_item_that_fails_is_not_passed_over():
    with pytest.raises(ChildProcessError, match=r"item:2: .*ValueError"):
        list(in_workers(math.isqrt, [4, -1, 9], 1))


@pytest.mark.parametrize("cores", [1, 3])
@pytest.mark.parametrize(
    "spread", [in_threads, lambda one, items: in_batches(lambda some: map(one, some), items)]
)
def test_the_results_before_a_fault_still_come_out(monkeypatch, cores, spread):
    monkeypatch.setattr("toikake.core.threads.available_cores", lambda: cores)

    def items():
        yield from range(200)
        raise OSError("cut short")

    results = []
    with pytest.raises(OSError, match="cut short"):
        results.extend(spread(str, items()))
    assert results == list(map(str, range(200)))
