"""A bounded cache whose hits cost one dictionary look-up."""

from collections.abc import Callable


class Memo[K, V](dict[K, V]):
    """`memo[key]` is `compute(key)`. It forgets everything once its keys weigh `capacity`.

    A key that weighs nothing is not worth keeping.
    """

    def __init__(
        self, compute: Callable[[K], V], capacity: int, weigh: Callable[[K], int] = lambda _: 1
    ) -> None:
        self._compute = compute
        self._capacity = capacity
        self._weigh = weigh
        self._weight = 0

    def __missing__(self, key: K) -> V:
        value, weight = self._compute(key), self._weigh(key)
        self._weight += weight
        if self._weight > self._capacity:
            self.clear()
            self._weight = 0
        elif weight:
            self[key] = value
        return value
