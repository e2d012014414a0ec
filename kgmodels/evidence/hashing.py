"""Tables from positive integers to slots. Numba's own dictionary is several times slower."""

import numba
import numpy as np

from kgmodels.queries import Ids

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@numba.njit(nogil=True, cache=True)
def empty_table(capacity: int) -> Ids:
    """Room for `capacity` keys at no more than half full. Zero marks a free slot."""
    return np.zeros(2 << int(np.log2(2 * capacity + 1)), np.int64)


@numba.njit(nogil=True, cache=True, inline="always")
def _home_of(table: Ids, key: int) -> int:
    return int(np.uint32((np.uint64(key) * _GOLDEN) >> np.uint64(32)) & np.uint32(len(table) - 1))


@numba.njit(nogil=True, cache=True, inline="always")
def slot_of(table: Ids, key: int) -> int:
    """Where the key is, or else the free slot where it belongs."""
    slot, mask = np.int64(_home_of(table, key)), len(table) - 1
    while table[slot] != key and table[slot] != 0:
        slot = (slot + 1) & mask
    return int(slot)


@numba.njit(nogil=True, cache=True, inline="always")
def look_up(table: Ids, places: Ids, key: int) -> int:
    """The key's place in an `index_table`, or -1. Most keys are absent, and spare `places`."""
    slot = slot_of(table, key)
    return int(places[slot]) if table[slot] else -1


@numba.njit(nogil=True, cache=True)
def look_up_all(table: Ids, places: Ids, keys: Ids) -> Ids:
    """`look_up` for many keys. A first pass with no branch lets their cache misses overlap."""
    found, likely, count = np.full(len(keys), -1), np.empty(len(keys), np.uint32), 0
    for place, key in enumerate(keys):
        likely[count] = place
        count += table[_home_of(table, key)] != 0
    for place in likely[:count]:
        found[place] = look_up(table, places, keys[place])
    return found


@numba.njit(nogil=True, cache=True)
def index_table(keys: Ids, chosen: Ids) -> tuple[Ids, Ids]:
    """A table of the distinct keys at the chosen places, and each taken slot's place."""
    table = empty_table(len(chosen))
    places = np.empty_like(table)
    for place in chosen:
        slot = slot_of(table, keys[place])
        table[slot], places[slot] = keys[place], place
    return table, places
