"""Runs two passes as one fixed point, in which each sees the other's rewrites and dead edges."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial, wraps
from typing import Any, ClassVar, NamedTuple, cast

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from .analysis import Analysis, Backward, Forward, overrides
from .flow import UNREACHED
from .lattice import Lattice
from .lattices import product, with_top
from .passes import DataflowPass, dataflow_pass
from .rewrite import Rewrite, RewriteFunction
from .view import View, read_only


def pair(first: type[Any], second: type[Any], name: str | None = None) -> type[DataflowPass]:
    """One pass from two that run in one direction. Either may be just an analysis class.

    Its facts are pairs. The second's rewrite is tried on the first's replacement, or on the node.
    """
    for half in (first, second):
        if not isinstance(half, type):  # pyright: ignore[reportUnnecessaryIsInstance]
            raise TypeError(f"pair takes the class {type(half).__name__}, and not an instance of it")
    passes = [
        half if issubclass(half, DataflowPass) else dataflow_pass(half.__name__, half)
        for half in (first, second)
    ]
    rewrites = [
        half.rewrite.map(partial(_on_half, index)) for index, half in enumerate(passes) if half.rewrite
    ]

    def analysis() -> Any:
        halves = [half.analysis() for half in passes]
        return _pair_class(type(halves[0]), type(halves[1]))(halves)

    def env(module: ModuleOp) -> _Envs:
        return _Envs(*(half().env(module) for half in passes))

    rewrite: Rewrite[Any] | None = (
        rewrites[0].then(rewrites[1]) if rewrites[1:] else next(iter(rewrites), None)
    )
    return dataflow_pass(name or f"{passes[0].name}-and-{passes[1].name}", analysis, rewrite, env=env)


class _Envs(NamedTuple):
    first: Any
    second: Any


class _HalfView:
    """One half's `ir`. The guesses are shared, and value facts, state, cache and environment are its own."""

    def __init__(self, whole: View, index: int):
        self._whole, self._index = whole, index
        self.cache = whole.cache.setdefault(index, {})

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._whole, name)
        if callable(member):
            setattr(self, name, member)
        return member

    def fact_of(self, value: SSAValue) -> Any:
        both = self._whole.fact_of(value)
        return None if both is None else both[self._index]

    @property
    def env(self) -> Any:
        env = self._whole.env
        return read_only(env[self._index]) if isinstance(env, _Envs) else env

    @property
    def state(self) -> Any:
        return self._whole.state[self._index]

    def update(self, function: Callable[[Any], Any]) -> None:
        index = self._index
        self._whole.update(lambda both: tuple(function(s) if at == index else s for at, s in enumerate(both)))


def _on_half(index: int, function: RewriteFunction[Any]) -> RewriteFunction[Any]:
    @wraps(function)
    def on_half(ir: View, node: Any, facts: tuple[Any, Any]) -> Any:
        return function(ir.cache[_HalfView][index], node, facts[index])

    return on_half


class _Pair(Analysis[tuple[Any, ...]]):
    classes: ClassVar[tuple[type[Analysis[Any]], ...]]

    def __init__(self, halves: Sequence[Any]):
        self.halves = self.first, self.second = halves
        self.lattice = product(*(half.lattice for half in halves))
        self.initial_state = tuple(half.initial_state for half in halves)
        values = [getattr(half, "values", None) for half in halves]
        if any(values):
            self.values = product(
                *(with_top(each or Lattice[Any](lambda a, b: None), None) for each in values)
            )

    def attach(self, ir: View) -> None:
        self.ir = ir
        views = ir.cache[_HalfView] = [cast(View, _HalfView(ir, index)) for index in range(2)]
        for half, view in zip(self.halves, views):
            half.attach(view)

    def start(self) -> tuple[Any, ...]:
        return self.first.start(), self.second.start()

    def passed(self, value: SSAValue, facts: tuple[Any, ...]) -> Any:
        return _both(*(half.values and half.passed(value, fact) for half, fact in zip(self.halves, facts)))

    def show(self, facts: tuple[Any, ...]) -> object:
        return self.first.show(facts[0]), self.second.show(facts[1])

    def substitute_in_both(self, old: SSAValue, new: SSAValue, facts: tuple[Any, ...]) -> tuple[Any, ...]:
        return self.first.substitute(old, new, facts[0]), self.second.substitute(old, new, facts[1])

    @classmethod
    def handler(cls, hook: str, kinds: Sequence[type]) -> Callable[..., Any] | None:
        handlers = [half.handler(hook, kinds) for half in cls.classes]
        if not any(handlers):
            return None
        default = getattr(Forward, hook)
        first, second = (handler or default for handler in handlers)

        def both(self: _Pair, node: Any, facts: tuple[Any, ...]) -> Any:
            a, b = first(self.first, node, facts[0]), second(self.second, node, facts[1])
            if hook == "evaluate":
                return _zip_results(node, a, b)
            if a is None or b is None:
                return None
            return UNREACHED if a is UNREACHED or b is UNREACHED else (a, b)

        return both


def _zip_results(op: Operation, first: Any, second: Any) -> Any:
    nothing = [None] * len(op.results)
    return _both(first, second) if len(nothing) == 1 else [*map(_both, first or nothing, second or nothing)]


def _both(first: Any, second: Any) -> Any:
    return None if first is None and second is None else (first, second)


@cache
def _pair_class(first: type[Analysis[Any]], second: type[Analysis[Any]]) -> type[_Pair]:
    if issubclass(first, Forward) != issubclass(second, Forward):
        raise TypeError(f"{first.__name__} and {second.__name__} run in opposite directions")
    members: dict[str, Any] = {"classes": (first, second)}
    # Only where it is needed, since it turns light drafts into graphs.
    if overrides(first, "substitute") or overrides(second, "substitute"):
        members["substitute"] = _Pair.substitute_in_both
    direction = Forward if issubclass(first, Forward) else Backward
    return type(f"{first.__name__} and {second.__name__}", (_Pair, direction), members)
