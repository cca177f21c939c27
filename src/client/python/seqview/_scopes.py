"""The context manager and the decorator that report a call together with its end."""
from __future__ import annotations

import contextlib
import functools
import inspect
from contextvars import ContextVar
from types import TracebackType
from typing import Any, Callable, TypeVar, cast, overload

from ._filter import wanted
from ._process import exception_contents, get_source
from ._reporting import DEFAULT_DETAIL, admit, emit, enabled, new_id
from ._stacks import stack_owner
from ._text import as_text, describing

F = TypeVar("F", bound=Callable[..., Any])

_innermost: ContextVar[scope | None] = ContextVar("seqview.scope", default=None)


class scope:
    """Reports a call when the block is entered, and its return or exception when it is left.

    A `caller` of None means the callee of the enclosing scope. What the block puts in `result` becomes the
    return's contents.
    """

    def __init__(self, detail: int, caller: object, callee: object, label: object, contents: object = None, *,
                 category: str | None = None) -> None:
        self.result: object = None
        self._detail, self._category = detail, category
        self._caller, self._callee, self._label, self._contents = caller, callee, label, contents
        self._id = 0  # while a reported call is open
        self._outer: scope | None = None

    def __enter__(self) -> scope:
        if wanted.may_listen:
            try:
                self._report_call()
            except (MemoryError, RecursionError):
                pass
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None,
                 trace: TracebackType | None) -> None:
        if self._id:
            try:
                self._report_end(error)
            except (MemoryError, RecursionError):
                pass

    def _report_call(self) -> None:
        detail, source = admit(self._detail, self._category), get_source()
        if detail is None or source is None:
            return
        # A task may outlive the call that started it.
        outer = _innermost.get()
        while outer and not outer._id:
            outer = outer._outer
        self._from = as_text(self._caller) or (outer._to if outer else source.settings.name)
        self._to: str = as_text(self._callee) or self._from
        self._admitted_detail, self._thread, self._outer, self._id = detail, stack_owner(), outer, new_id()
        emit(b"call", detail, self._from, self._to, self._label, self._contents, self._category, self._id,
             outer._id if outer else None, self._thread)
        _innermost.set(self)

    def _report_end(self, error: BaseException | None) -> None:
        """A call that was reported gets its end, even if the level or the categories have changed since."""
        call_id, self._id = self._id, 0
        # Not a reset by token: a generator may be resumed in another context.
        if _innermost.get() is self:
            _innermost.set(self._outer)
        if not wanted.may_listen:
            return
        if error is None or isinstance(error, GeneratorExit):
            kind, label, contents = b"return", "", self.result
        else:
            kind, label, contents = b"exception", type(error).__name__, exception_contents(error)
        emit(kind, self._admitted_detail, self._to, self._from, label, contents, self._category, call_id,
             thread=self._thread)


def _owner_name(function: Callable[..., Any]) -> str:
    """A method's class, or a function's module."""
    *outer, _ = getattr(function, "__qualname__", "").split(".")
    return str(outer[-1] if outer and outer[-1] != "<locals>" else getattr(function, "__module__", ""))


def _name_arguments(signature: inspect.Signature | None, args: tuple[object, ...],
                    kwargs: dict[str, object]) -> dict[str, object] | None:
    named: dict[str, object] = {"args": args, "kwargs": kwargs}
    if signature:
        with contextlib.suppress(TypeError):
            named = signature.bind(*args, **kwargs).arguments
    return {name: value for name, value in named.items() if name not in ("self", "cls")} or None


@overload
def traced(detail: F, /) -> F: ...


@overload
def traced(detail: int = DEFAULT_DETAIL, caller: object = None, callee: object = None, label: object = None,
           *, category: str | None = None) -> Callable[[F], F]: ...


def traced(detail: Any = DEFAULT_DETAIL, caller: object = None, callee: object = None, label: object = None,
           *, category: str | None = None) -> Any:
    """Reports each call of a function or coroutine function, with its arguments and its result or exception.

    By default the callee is the function's class or module, the label is its name, and the caller is as in
    scope(). The parentheses may be left out.
    """
    def decorate(function: F) -> F:
        if isinstance(function, (staticmethod, classmethod)):
            return cast(F, type(function)(decorate(function.__func__)))
        own_callee = _owner_name(function) if callee is None else callee
        own_label = getattr(function, "__name__", type(function).__name__) if label is None else label
        try:
            signature = inspect.signature(function)
        except (TypeError, ValueError):
            signature = None

        def scope_for(args: tuple[object, ...], kwargs: dict[str, object]) -> scope | None:
            # What a __repr__ calls while it describes some contents is not the program's doing.
            if describing.active or not enabled(detail, category=category):
                return None
            contents = _name_arguments(signature, args, kwargs)
            return scope(detail, caller, own_callee, own_label, contents, category=category)

        def call(*args: object, **kwargs: object) -> object:
            if not wanted.may_listen or not (reported := scope_for(args, kwargs)):
                return function(*args, **kwargs)
            with reported:
                reported.result = function(*args, **kwargs)
                return reported.result

        async def call_async(*args: object, **kwargs: object) -> object:
            if not wanted.may_listen or not (reported := scope_for(args, kwargs)):
                return await function(*args, **kwargs)
            with reported:
                reported.result = await function(*args, **kwargs)
                return reported.result

        wrapper = call_async if inspect.iscoroutinefunction(function) else call
        return cast(F, functools.wraps(function)(wrapper))

    is_bare = callable(detail) or isinstance(detail, (staticmethod, classmethod))
    return traced()(detail) if is_bare else decorate
