"""Makes a tree of a flat chain of operators and operands, by Haskell's precedences."""

from collections.abc import Callable, Sequence
from typing import Any

from lark import Token, Tree

from ...semantics.hs_prelude import NEGATION, Fixity

Node = Tree[Token]


class Clash(Exception):
    """Raised with two operators that cannot be side by side without parentheses."""


def resolve(items: Sequence[Node | Token], fixity_of: Callable[[Token], Fixity]) -> Node:
    """Gives `binary` and `negated` nodes. A minus where an operand is due is a negation."""
    operands: list[Any] = []
    waiting: list[tuple[Token, Fixity, bool]] = []

    def reduce() -> None:
        operator, _, is_prefix = waiting.pop()
        count = 1 if is_prefix else 2
        operands[-count:] = [Tree("negated" if is_prefix else "binary", [operator, *operands[-count:]])]

    wants_operand = True
    for item in items:
        if isinstance(item, Tree):
            operands.append(item)
        elif wants_operand:
            if waiting and waiting[-1][1].precedence >= NEGATION.precedence:
                raise Clash(waiting[-1][0], item)
            waiting.append((item, NEGATION, True))
        else:
            fixity = fixity_of(item)
            while waiting and (before := waiting[-1][1]).precedence >= fixity.precedence:
                if before.precedence == fixity.precedence and (before != fixity or fixity.side == "none"):
                    raise Clash(waiting[-1][0], item)
                if before == fixity and fixity.side == "right":
                    break
                reduce()
            waiting.append((item, fixity, False))
        wants_operand = not isinstance(item, Tree)
    while waiting:
        reduce()
    return operands[0]
