"""Messages and progress bars, on standard error so that results can be piped."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from spectralbio.errors import printable


def _make_printable(record: logging.LogRecord) -> bool:
    record.msg, record.args = printable(record.getMessage()), None
    return True


log = logging.getLogger("spectralbio")
log.addFilter(_make_printable)


@contextmanager
def progress_bar(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances the bar. Without a terminal, each tenth is logged instead."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    hidden = not sys.stderr.isatty()
    with Progress(console=Console(stderr=True), transient=True, disable=hidden) as bars:
        task_id = bars.add_task(escape(printable(description)), total=total)
        task = bars.tasks[0]

        def advance(amount: float) -> None:
            tenths = task.percentage // 10
            bars.advance(task_id, amount)
            elapsed, done = task.elapsed or 0, task.percentage
            if hidden and tenths < done // 10 < 10 and elapsed > 10:
                left = duration(elapsed * (100 - done) / done)
                log.info("%s: %.0f%%, ETA %s", description, done, left)

        yield advance


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
