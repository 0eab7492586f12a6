"""Lets sawtooth-sdk 1.2.5 run on today's Python and protobuf.

The fixes change the whole process, so only `sdgrank processor` applies them, before it imports
the SDK or protobuf.
"""

import asyncio
import functools
import inspect
import os
import types
from collections.abc import Callable, Coroutine
from typing import Any


def apply_fixes() -> None:
    # The SDK's generated messages predate protobuf 4, and load only in its pure Python form.
    os.environ["PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"] = "python"
    # Three parts of asyncio that Python has since dropped.
    vars(asyncio).update(coroutine=_coroutine, Queue=_Queue, Task=_Task)


def _coroutine(function: Callable[..., Any]) -> Callable[..., Coroutine[Any, Any, Any]]:
    """Makes a native coroutine of a generator function or a plain one."""
    is_generator = inspect.isgeneratorfunction(function)
    call: Callable[..., Any] = types.coroutine(function) if is_generator else function

    @functools.wraps(function)
    async def native(*arguments: Any) -> Any:
        result = call(*arguments)
        return await result if is_generator else result

    return native


class _Queue(asyncio.Queue[Any]):
    def __init__(self, maxsize: int = 0, loop: object = None) -> None:
        super().__init__(maxsize)


class _Task(asyncio.Task[Any]):
    # The SDK calls this when it loses the validator. Without it, it never connects again.
    all_tasks = staticmethod(asyncio.all_tasks)
