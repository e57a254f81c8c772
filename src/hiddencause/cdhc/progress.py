"""Show what a long fit is doing, and let Ctrl-C end it at once.

Python cannot interrupt a compiled kernel, and one call of the order search may take many seconds.
The fit therefore runs in a thread of its own, while the caller's thread waits.
"""

import contextvars
import multiprocessing
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from typing import TypeVar

Answer = TypeVar("Answer")

_QUIET_SECONDS, _REFRESH_SECONDS = 2.0, 0.2


class Progress:
    def __init__(self) -> None:
        #: What the fit is doing, in words for the user.
        self.stage = "preparing the table"
        self._abandoned = False

    def check(self) -> None:
        """End the fit if nobody waits for it any more."""
        if self._abandoned:
            raise CancelledError

    def run(self, fit: Callable[[], Answer]) -> Answer:
        answer: Future[Answer] = Future()

        def work() -> None:
            try:
                answer.set_result(fit())
            except BaseException as error:
                answer.set_exception(error)

        # A daemon, unlike the thread of a pool, does not keep an interrupted program from ending.
        thread = threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True)
        try:
            thread.start()
            if not wait([answer], _QUIET_SECONDS).done:
                self._show(answer)
            return answer.result()
        finally:
            self._abandoned = True

    def _show(self, answer: Future) -> None:
        from tqdm import tqdm

        # None means on a terminal only. Workers share their parent's, and would write over it.
        disable = True if multiprocessing.parent_process() else None
        with tqdm(bar_format="CDHC: {desc}", leave=False, disable=disable) as line:
            while not wait([answer], _REFRESH_SECONDS).done:
                seconds = _QUIET_SECONDS + line.format_dict["elapsed"]
                line.set_description_str(f"{self.stage} ({seconds:.0f} s)")
