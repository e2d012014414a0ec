import asyncio
import threading

import pytest
from anyio import fail_after, to_thread

from kgmodels_api.state.batching import Batcher
from kgmodels_api.state.caches import Loaded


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


def test_a_load_ends_though_every_thread_of_the_routes_waits_for_it():
    cache = Loaded(lambda key: key, size=lambda _: 1, limit=10)

    async def ask():
        to_thread.current_default_thread_limiter().total_tokens = 1
        with fail_after(10):
            return await to_thread.run_sync(cache.get_from_thread, 7, abandon_on_cancel=True)

    assert asyncio.run(ask()) == 7


def test_a_replaced_one_never_answers_again_even_if_its_load_ends_last():
    stored, began, finish = [1], threading.Event(), threading.Event()

    def load(_):
        version = stored[0]
        began.set()
        assert version > 1 or finish.wait(60)
        return version

    async def ask():
        slow = asyncio.create_task(cache.get(7, version=1))
        await asyncio.to_thread(began.wait)
        stored[0] = 2
        assert await cache.get(7, version=2) == 2
        finish.set()
        await slow
        stored[0] = 3
        return [await cache.get(7, version) for version in (1, 2, 3, 2)]

    cache = Loaded(load, size=lambda value: value, limit=10)
    assert (asyncio.run(ask()), cache.nbytes) == ([2, 2, 3, 3], 3)


def test_a_failed_load_is_tried_again():
    divisors = [1, 0]
    cache = Loaded(lambda key: key / divisors.pop(), size=lambda _: 1, limit=10)

    async def ask():
        with pytest.raises(ZeroDivisionError):
            await cache.get(7)
        return await cache.get(7)

    assert asyncio.run(ask()) == 7


def test_requests_that_come_during_a_batch_form_the_next_and_keep_their_own_errors():
    batches, finish = [], threading.Event()

    def work(items):
        batches.append(items)
        assert finish.wait(60)
        return [ValueError(item) if item == 3 else -item for item in items]

    async def ask():
        batcher = Batcher(cores=1)
        asking = [asyncio.create_task(batcher.ask("key", work, n, most=4)) for n in range(7)]
        assert await batcher.ask("other key", lambda items: items, 9, most=4) == 9
        asking.pop(2).cancel()
        finish.set()
        return await asyncio.gather(*asking, return_exceptions=True)

    assert list(map(repr, asyncio.run(ask()))) == ["0", "-1", "ValueError(3)", "-4", "-5", "-6"]
    assert batches == [[0], [1, 2, 3, 4], [5, 6]]


def test_a_batch_that_fails_does_not_stop_the_next():
    async def ask():
        batcher = Batcher(cores=1)
        asking = [batcher.ask("key", lambda items: [1 / items[0]], n, most=1) for n in (0, 2)]
        return await asyncio.gather(*asking, return_exceptions=True)

    failed, answered = asyncio.run(ask())
    assert (type(failed), answered) == (ZeroDivisionError, 0.5)


def test_a_crowd_that_keeps_asking_is_shared_equally_among_the_cores():
    sizes = []

    def work(items):
        sizes.append(len(items))
        return items

    async def ask():
        batcher = Batcher(cores=2)

        async def client(name):
            return {await batcher.ask("key", work, name, most=64) for _ in range(10)}

        return await asyncio.gather(*map(client, range(40)))

    assert asyncio.run(ask()) == [{name} for name in range(40)]
    assert max(sizes) == 20
