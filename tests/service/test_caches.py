import asyncio
import threading

import pytest

from kgmodels_api.caches import Loaded


def test_the_least_recently_used_goes_first_and_an_oversized_one_still_answers():
    loads = []
    cache = Loaded(lambda key: loads.append(key) or key, size=lambda value: value, limit=10)

    async def ask():
        return [await cache.get(key) for key in (3, 4, 3, 5, 3, 4, 99, 99)]

    assert asyncio.run(ask()) == [3, 4, 3, 5, 3, 4, 99, 99]
    assert loads == [3, 4, 5, 4, 99]
    assert cache.nbytes == 99


def test_a_slow_load_is_shared_and_holds_up_nobody_else():
    loads, finish = [], threading.Event()

    def load(key):
        loads.append(key)
        assert key != 1 or finish.wait(60)
        return key

    async def ask():
        cache = Loaded(load, size=lambda _: 1, limit=10)
        waiting = [asyncio.create_task(cache.get(1)) for _ in range(100)]
        assert await cache.get(2) == 2
        waiting.pop(0).cancel()  # The client that began the load has gone away.
        finish.set()
        assert await asyncio.gather(*waiting) == [1] * 99

    asyncio.run(ask())
    assert sorted(loads) == [1, 2]


def test_a_failed_load_is_tried_again():
    divisors = [1, 0]
    cache = Loaded(lambda key: key / divisors.pop(), size=lambda _: 1, limit=10)

    async def ask():
        with pytest.raises(ZeroDivisionError):
            await cache.get(7)
        return await cache.get(7)

    assert asyncio.run(ask()) == 7
