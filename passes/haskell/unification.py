"""Types while they are being inferred, and their unification."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from itertools import count
from string import ascii_lowercase
from typing import TypeAlias

from xdsl.dialects.builtin import StringAttr, i1, i64
from xdsl.ir import Attribute

from ...dialects import hs
from ...semantics.hs_prelude import COMPARED, SHOWN

MAX_PARTS = 5000
GENERIC = 1 << 30
"""The level of a variable that each use of a name may take differently."""


class Kind(IntEnum):
    """What a variable may stand for. Each is narrower than the one before."""

    ANY = 0
    SHOWN = 1
    COMPARED = 2


@dataclass(eq=False)
class Variable:
    level: int
    """How many `let`s are round the outermost binding that mentions it."""
    kind: Kind = Kind.ANY
    name: str | None = None
    """That of a signature's variable, which stands for any type and so can be set to none."""
    value: Type | None = None


Type: TypeAlias = "Variable | Attribute | tuple[Type] | tuple[Type, Type]"
"""A list is a tuple of one, and a function a tuple of two."""


class TooLarge(Exception):
    pass


class Mismatch(Exception):
    """Raised with a note on the cause, which may be empty."""


def find(of: Type) -> Type:
    while isinstance(of, Variable) and of.value is not None:
        of = of.value
    return of


def variables_in(of: Type) -> list[Variable]:
    """Each step of inference can double a type, so this is where its size is bounded."""
    parts = [of]
    for part in parts:
        if len(parts) > MAX_PARTS:
            raise TooLarge
        if isinstance(part := find(part), tuple):
            parts += part
    return [part for part in map(find, parts) if isinstance(part, Variable)]


def unify(a: Type, b: Type) -> None:
    a, b = find(a), find(b)
    if isinstance(b, Variable) and b.name is None and not (isinstance(a, Variable) and a.name is None):
        a, b = b, a
    if a is b:
        return
    if isinstance(a, Variable) and a.name is None:
        _restrict(b, a.kind)
        for inner in variables_in(b):
            if inner is a:
                raise Mismatch("that would be an infinite type")
            if inner.name is not None and inner.level > a.level:
                raise Mismatch(
                    f"'{inner.name}' stands for any type, and this is one from outside its binding"
                )
            inner.level = min(inner.level, a.level)
        a.value = b
    elif isinstance(a, tuple) and isinstance(b, tuple) and len(a) == len(b):
        for pair in zip(a, b):
            unify(*pair)
    elif a != b:
        raise Mismatch("")


def _restrict(of: Type, kind: Kind) -> None:
    of = find(of)
    if isinstance(of, Variable) and (of.name is None or of.kind >= kind):
        of.kind = max(of.kind, kind)
    elif kind is Kind.SHOWN and isinstance(of, tuple) and len(of) == 1:
        _restrict(of[0], kind)
    elif kind and of not in (i64, i1):
        raise Mismatch(
            "only an Int or a Bool can be compared" if kind is Kind.COMPARED else "that cannot be printed"
        )


def generalize(of: Type, level: int) -> None:
    for variable in variables_in(of):
        if variable.level > level:
            variable.level = GENERIC


def instantiate(of: Type, level: int, fresh: dict[Variable, Variable]) -> Type:
    if isinstance(of := find(of), Variable) and of.level == GENERIC:
        return fresh.setdefault(of, Variable(level, of.kind))
    return tuple(instantiate(part, level, fresh) for part in of) if isinstance(of, tuple) else of  # pyright: ignore


def from_attribute(of: Attribute, scope: dict[str, Variable], level: int, is_rigid: bool) -> Type:
    """Variables that are not in `scope` are added to it."""
    match of:
        case hs.ArrowType():
            return from_attribute(of.argument, scope, level, is_rigid), from_attribute(
                of.result, scope, level, is_rigid
            )
        case hs.ListType():
            return (from_attribute(of.element, scope, level, is_rigid),)
        case hs.VariableType(letter=StringAttr(data=name)):
            kind = (
                Kind.COMPARED
                if name.startswith(COMPARED)
                else Kind.SHOWN
                if name.startswith(SHOWN)
                else Kind.ANY
            )
            return scope.setdefault(name, Variable(level, kind, name if is_rigid else None))
        case _:
            return Variable(level) if of == hs.UNKNOWN else of


class Namer:
    """Turns types into attributes, with one name for each variable."""

    def __init__(self) -> None:
        self._names: dict[Variable, str] = {}

    def attribute(self, of: Type) -> Attribute:
        match of := find(of):
            case Variable():
                return hs.VariableType(StringAttr(self._names.get(of) or self._name(of)))
            case (element,):
                return hs.ListType(self.attribute(element))
            case (argument, result):
                return hs.ArrowType(self.attribute(argument), self.attribute(result))
            case _:
                return of

    def _name(self, variable: Variable) -> str:
        stems = [variable.name] if variable.name else [ascii_lowercase, [SHOWN], [COMPARED]][variable.kind]
        names = (f"{stem}{number or ''}" for number in count() for stem in stems)
        self._names[variable] = name = next(name for name in names if name not in self._names.values())
        return name
