"""What a client writes to state a rewrite, and the ways to combine rewrites."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from xdsl.ir import Block, Operation, SSAValue

from ..semantics import Const
from .analysis import Kind, check_kinds
from .graph import Graph
from .view import View

F = TypeVar("F")


class Constant:
    """Replaces an op with one result, or a block's argument, by a constant."""

    __slots__ = ("value",)

    def __init__(self, value: Const | float):
        self.value = value


class Values:
    """Replaces each result of an op, or a block's argument, by another value or a constant."""

    __slots__ = ("values",)

    def __init__(self, *values: SSAValue | Const | float):
        self.values = values


class Goto:
    """Replaces a terminator by a jump, or a `Structured` op by what one of its edges leads to."""

    __slots__ = ("arguments", "target")

    def __init__(self, target: Block | Operation, arguments: Sequence[SSAValue] = ()):
        self.target = target
        self.arguments = arguments


Replacement: TypeAlias = Graph[Any, Any] | Constant | Values | Goto
"""A graph of the node's shape, or a light description of one that becomes ops only on commit."""
RewriteFunction: TypeAlias = Callable[[View, Any, F], Replacement | None]


class Option(NamedTuple):
    """One function to try, and the rewrite to try on what it returns."""

    kinds: tuple[Kind, ...]
    function: RewriteFunction[Any]
    then: Rewrite[Any] | None


class Rewrite(Generic[F]):
    """A list of options. At a node, the first that returns a replacement is taken."""

    def __init__(self, name: str, options: Callable[[], Sequence[Option]]):
        self.name = name
        self._options = options  # Lazy, since `iter` refers to itself.

    @cached_property
    def options(self) -> Sequence[Option]:
        return self._options()

    def __or__(self, other: Rewrite[F]) -> Rewrite[F]:
        """Try `other` where this one declines."""
        return Rewrite(f"{self.name} | {other.name}", lambda: [*self.options, *other.options])

    def then(self, other: Rewrite[F]) -> Rewrite[F]:
        """Try `other` on this one's replacement, or on the node if this one declines."""
        return Rewrite(f"{self.name}, then {other.name}", lambda: [*self._followed_by(other), *other.options])

    def iter(self) -> Rewrite[F]:
        """Try this again on its own replacements, until it declines."""
        repeated: Rewrite[F] = self.followed_by(lambda: repeated)
        return repeated

    def followed_by(self, other: Callable[[], Rewrite[F]]) -> Rewrite[F]:
        """Try `other()` on this one's replacements, and nowhere else. It may be made from the result."""
        return Rewrite(self.name, lambda: self._followed_by(other()))

    def map(self, change: Callable[[RewriteFunction[Any]], RewriteFunction[Any]]) -> Rewrite[Any]:
        """The same combination of rewrites, with `change(function)` in place of each function."""

        @cache
        def mapped(rewrite: Rewrite[Any]) -> Rewrite[Any]:
            return Rewrite(
                rewrite.name,
                lambda: [
                    Option(kinds, change(f), then and mapped(then)) for kinds, f, then in rewrite.options
                ],
            )

        return mapped(self)

    def _followed_by(self, other: Rewrite[F]) -> list[Option]:
        return [
            option._replace(then=other if option.then is None else option.then.then(other))
            for option in self.options
        ]


def rewrite(*kinds: Kind, deep: bool = False) -> Callable[[RewriteFunction[F]], Rewrite[F]]:
    """Make `function(ir, node, fact)` a rewrite for these kinds of node.

    The fact is the one that flows into the node. The replacement is analysed, and is itself
    rewritten only if `deep`.
    """
    check_kinds(kinds)

    def decorator(function: RewriteFunction[F]) -> Rewrite[F]:
        name = getattr(function, "__name__", repr(function))
        shallow: Rewrite[F] = Rewrite(name, lambda: [Option(kinds, function, None)])
        return shallow.iter() if deep else shallow

    return decorator
