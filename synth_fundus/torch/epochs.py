"""Epoch numbers that a process shares with its DataLoader workers, and with no other process."""

import os
import weakref
from typing import Any

import torch
from torch.utils.data import get_worker_info

_ALIVE: "weakref.WeakSet[EpochSlots]" = weakref.WeakSet()


class EpochSlots:
    """Workers are copies of the data set, so only shared memory reaches them, or outlives them.

    Shared memory also stays shared when a data set is handed to ranks. So a process that is no worker
    takes slots of its own before it uses them or starts a worker.
    """

    _slots: torch.Tensor
    _owner: int

    def __init__(self, count: int) -> None:
        self.__setstate__({"_slots": torch.zeros(count, dtype=torch.int64), "_owner": os.getpid()})

    def own(self) -> torch.Tensor:
        if self._owner != os.getpid() and get_worker_info() is None:
            self._slots, self._owner = self._slots.clone().share_memory_(), os.getpid()
        return self._slots

    def __getstate__(self) -> dict[str, Any]:
        return {"_slots": self.own(), "_owner": self._owner}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._slots = state["_slots"].share_memory_()  # a deep copy arrives unshared
        self._owner = state["_owner"]
        _ALIVE.add(self)


def _own_all() -> None:
    for slots in list(_ALIVE):
        slots.own()


if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(before=_own_all)
