"""What a client writes to state an analysis: a lattice, and how facts pass ops and edges."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Generic, TypeAlias, TypeVar

from xdsl.ir import Block, BlockArgument, Operation, SSAValue

from ..semantics import CompileError, Edge, Model
from .lattice import Lattice
from .view import View

F = TypeVar("F")
_Method = TypeVar("_Method", bound=Callable[..., Any])
Kind: TypeAlias = type[Operation] | type[Model] | type[Block] | type[BlockArgument[Any]]
"""What a handler is for: an op class, a model class, the start of a block, or a block's argument.

The results of a `Structured` op count as arguments of the point after it.
"""


def _marker(hook: str) -> Callable[..., Callable[[_Method], _Method]]:
    def decorator(*kinds: Kind) -> Callable[[_Method], _Method]:
        check_kinds(kinds)

        def mark(method: _Method) -> _Method:
            vars(method).setdefault("handles", []).extend((hook, kind) for kind in kinds)
            return method

        return mark

    return decorator


def check_kinds(kinds: tuple[object, ...]) -> None:
    bases = (Operation, Model, Block, BlockArgument)
    if not kinds or not all(isinstance(kind, type) and issubclass(kind, bases) for kind in kinds):
        raise TypeError("expected op classes, model classes, Block or BlockArgument, as in @rewrite(Compute)")


def transfers(*kinds: Kind) -> Callable[[_Method], _Method]:
    """Use this method in place of `transfer` for these kinds. Other ops then cost nothing."""
    return _marker("transfer")(*kinds)


def edges_from(*kinds: Kind) -> Callable[[_Method], _Method]:
    """Use this method in place of `edge` for the edges of these kinds of terminator."""
    return _marker("edge")(*kinds)


def evaluates(*kinds: Kind) -> Callable[[_Method], _Method]:
    """Use this method in place of `evaluate` for these kinds."""
    return _marker("evaluate")(*kinds)


class Analysis(Generic[F]):
    """The part that both directions share. Each hook leaves the fact alone unless you override it."""

    lattice: Lattice[F]
    initial_state: Any = None
    """An immutable value for `ir.state` to start from."""
    ir: View
    """The program as the solver now guesses it. Ask this, not `.owner` or `.uses`."""

    def attach(self, ir: View) -> None:
        """The solver calls this before it calls any handler."""
        self.ir = ir

    @classmethod
    def handler(cls, hook: str, kinds: Sequence[type]) -> Callable[..., Any] | None:
        """The method for `hook` at the first of `kinds` that has one. None if it would do nothing."""
        table = _handlers(cls)
        return next((table[hook, kind] for kind in kinds if (hook, kind) in table), None)

    def show(self, fact: F, /) -> object:
        """What listings, traces and pictures print for a fact."""
        return fact

    def transfer(self, op: Any, fact: F, /) -> F:
        """The fact on the far side of `op`: after it going forward, before it going backward."""
        return fact

    def edge(self, edge: Edge, fact: F, /) -> F:
        """The fact at the far end of one edge of a terminator, or `UNREACHED` if control cannot take it."""
        return fact

    def substitute(self, old: SSAValue, new: SSAValue, fact: F, /) -> F:
        """The fact on the far side of `old = new`, where a rewrite has replaced one value by another.

        Only an analysis whose facts mention the results of ops needs this.
        """
        return fact


class Forward(Analysis[F]):
    """Facts flow along edges from the entry. A block that no fact reaches is never visited."""

    values: Lattice[Any] | None = None
    """The lattice of what holds of an SSA value everywhere. A value's fact is None if nothing is known."""

    def start(self) -> F:
        """The fact on entry to a function."""
        raise CompileError(f"{type(self).__name__} runs forward, so it needs a method `start`")

    def evaluate(self, op: Any, fact: F, /) -> Any:
        """What holds of the result of `op`, or a sequence if it has several. `ir.fact_of` gives it back."""
        return None

    def passed(self, value: SSAValue, fact: F, /) -> Any:
        """What holds of `value` at a point, such as where an edge passes it to a block's argument."""
        return self.ir.fact_of(value)


class Backward(Analysis[F]):
    """Facts flow against edges, starting from the lattice's bottom. Every block is visited."""

    def start(self) -> F:
        """The fact where the function returns."""
        if self.lattice.bottom is None:
            raise ValueError(f"{type(self).__name__} runs backward, so its lattice needs a bottom")
        return self.lattice.bottom()


def overrides(analysis: type[Analysis[Any]], hook: str) -> bool:
    default = getattr(Forward, hook)
    return getattr(analysis, hook, default) is not default


@lru_cache(maxsize=256)
def _handlers(analysis: type[Analysis[Any]]) -> dict[tuple[str, type], Callable[..., Any]]:
    table: dict[tuple[str, type], Callable[..., Any]] = {}
    for base in reversed(analysis.__mro__):
        for name, method in vars(base).items():
            for key in getattr(method, "handles", ()):
                table[key] = getattr(analysis, name)
    for hook in ("transfer", "edge", "evaluate"):
        if overrides(analysis, hook):
            table.setdefault((hook, Operation), getattr(analysis, hook))
    return table
