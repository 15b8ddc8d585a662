from threading import Event

import pytest

from bvdesk.core.cancel import Cancelled, cancellable
from bvdesk.core.threads import MAX_BACKLOG, map_behind


def test_results_come_in_order_while_few_items_wait():
    made = []

    def items():
        for item in range(30):
            made.append(item)
            yield item

    seen = [(result, len(made)) for result in map_behind(lambda item: -item, items())]
    assert [result for result, _ in seen] == [-item for item in range(30)]
    assert seen[0][1] == MAX_BACKLOG + 1


def test_stop_ends_the_making_of_items():
    stop = Event()
    with pytest.raises(Cancelled), cancellable(stop):
        for _ in map_behind(str, range(30)):
            stop.set()
