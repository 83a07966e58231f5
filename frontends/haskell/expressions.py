"""Builds the ops of an expression from its parse tree. It resolves names, and takes the sugar away."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Callable, Collection, Sequence
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from typing import Any

from lark import Token, Tree
from xdsl.dialects.builtin import FileLineColLoc, IntAttr, StringAttr, SymbolRefAttr, i1, i64
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.utils.lexer import Location

from ...dialects import hs
from ...semantics import CompileError
from ...semantics.constants import to_attribute, wrap
from ...semantics.hs_prelude import DEFAULT_FIXITY, FIXITIES, PRELUDE, Fixity
from .lexer import outside
from .operators import Clash, Node, resolve

_CONSTRUCTORS = {"Int": i64, "Bool": i1, "IO": hs.IO}
_HOLE: Node = Tree("hole", [])
"""The missing operand of a section."""


class Builder:
    """It has a method for each kind of expression in the grammar."""

    def __init__(self, file: str, definitions: Collection[str]):
        self.file, self.definitions = file, definitions
        self.block, self.locals = Block(), ChainMap[str, SSAValue]()

    def place(self, at: Node | Token) -> Location:
        token = (
            at if isinstance(at, Token) else next(at.scan_values(lambda each: isinstance(each, Token)), None)
        )
        line, column = (
            getattr(at.meta if token is None and isinstance(at, Tree) else token, key, 1)
            for key in ("line", "column")
        )
        return Location(self.file, line, column)

    def add(
        self,
        cls: type[Operation],
        at: Node | Token,
        *operands: SSAValue,
        regions: Sequence[Region] = (),
        **properties: Attribute,
    ) -> SSAValue:
        op = cls.create(operands=operands, result_types=[hs.UNKNOWN], properties=properties, regions=regions)
        self.block.add_op(self.located(op, at))
        return op.results[0]

    def located(self, op: Operation, at: Node | Token) -> Operation:
        file, line, column = self.place(at)
        op.location = FileLineColLoc(StringAttr(file), IntAttr(line), IntAttr(column))
        return op

    def region(self, binders: Sequence[Node], *bodies: Node | Callable[[], SSAValue]) -> Region:
        """It takes the binders, and yields the bodies."""
        for binder in binders:
            if binder.data == "colon_binder" and _may_be_pattern(binder.children[1]):
                raise outside("a pattern", self.place(binder))
        outer, types = self.block, [self.type(*each.children[1:]) for each in binders]
        self.block, self.locals = (block := Block(arg_types=types)), self.locals.new_child()
        for binder, value in zip(binders, block.args):
            name: Any = binder.children[0]
            if name in self.locals.maps[0]:
                raise CompileError(f"'{name}' is bound twice", self.place(name))
            self.locals.update({} if name == "_" else {str(name): value})
            value.name_hint = re.sub(r"\W|^[\d_]+", "", name, flags=re.ASCII) or None
        values = [self.value(body) if isinstance(body, Tree) else body() for body in bodies]
        block.add_op(hs.YieldOp.create(operands=values))
        self.block, self.locals = outer, self.locals.parents
        return Region(block)

    def type(self, node: Any = None) -> Attribute:
        match node:
            case None:
                return hs.UNKNOWN
            case Tree(data="arrow"):
                return hs.ArrowType(*map(self.type, node.children))
            case Tree(data="list_type"):
                return hs.ListType(self.type(node.children[0]))
            case Tree(data="quantified"):
                return self.type(node.children[-1])
            case Tree(data="variable"):
                # Names that start so are those of the variables that stand for only some types.
                return hs.VariableType(StringAttr(re.sub(r"^(?=ord|show)", "t", str(node.children[0]))))
            case _ if node.children[0] in _CONSTRUCTORS:
                return _CONSTRUCTORS[node.children[0]]
            case _:
                raise outside(f"the type {node.children[0]}", self.place(node))

    def value(self, node: Node) -> SSAValue:
        # With lark's own kind of string, running out of stack would look like a missing method.
        return getattr(self, str(node.data))(node, *node.children)

    def expression(self, node: Node, chain: Node | None, last: Node) -> SSAValue:
        return self.value(self.tree([*_flat(chain), last]))

    def annotated(self, node: Node, chain: Node | None, last: Node, of: Node) -> SSAValue:
        return self.add(hs.AnnotateOp, node, self.expression(node, chain, last), stated=self.type(of))

    def tree(self, items: Sequence[Node | Token]) -> Node:
        try:
            return resolve(items, self.fixity)
        except Clash as clash:
            first, second = clash.args
            raise CompileError(
                f"'{first}' and '{second}' cannot be mixed without parentheses", self.place(second)
            ) from None

    def fixity(self, operator: Token) -> Fixity:
        return FIXITIES.get(operator, DEFAULT_FIXITY) if self.is_builtin(operator) else DEFAULT_FIXITY

    def is_builtin(self, name: str) -> bool:
        return name not in self.locals and name not in self.definitions

    def builtin(self, name: str, at: Node | Token) -> SSAValue:
        return self.add(hs.BuiltinOp, at, function=StringAttr(str(name)))

    def name(self, node: Node | None, name: Token) -> SSAValue:
        if name in self.locals:
            return self.add(hs.LocalOp, name, self.locals[name])
        if name in self.definitions:
            return self.add(hs.GlobalOp, name, symbol=SymbolRefAttr(str(name)))
        if name not in PRELUDE:
            similar = get_close_matches(name, [*self.locals, *self.definitions, *PRELUDE], n=1, cutoff=0.75)
            hint = "".join(f"; did you mean '{each}'?" for each in similar)
            raise CompileError(
                f"'{name}' is not defined here, and is not in our prelude{hint}", self.place(name)
            )
        return self.builtin(name, name)

    def number(self, node: Node, digits: Token) -> SSAValue:
        value = int(digits, 0) if digits[1:2].isalpha() else int(digits[-64:])  # 2 ** 64 divides 10 ** 64.
        return self.add(hs.LiteralOp, digits, value=to_attribute(wrap(value, 64), i64))

    def boolean(self, node: Node, word: Token) -> SSAValue:
        if word not in ("True", "False"):
            raise outside(f"the constructor or module {word}", self.place(word))
        return self.add(hs.LiteralOp, word, value=to_attribute(int(word == "True"), i1))

    def application(self, node: Node, function: Node, argument: Node) -> SSAValue:
        arguments = [argument]
        while function.data == "application":
            function, argument = function.children  # pyright: ignore[reportAssignmentType]
            arguments.append(argument)
        return self.add(hs.ApplyOp, function, self.value(function), *map(self.value, reversed(arguments)))

    def negated(self, node: Node, minus: Token, operand: Node) -> SSAValue:
        return self.add(hs.ApplyOp, minus, self.builtin("negate", minus), self.value(operand))

    def binary(self, node: Node, operator: Token, left: Node, right: Node) -> SSAValue:
        if operator == "$":
            return self.application(node, left, right)
        if operator not in ("&&", "||"):
            return self.add(hs.ApplyOp, left, self.name(None, operator), self.value(left), self.value(right))
        decided = Tree("boolean", [operator.update(value=str(operator == "||"))])
        return self.if_(left, left, *((right, decided) if operator == "&&" else (decided, right)))

    def left_section(self, node: Node, chain: Node) -> SSAValue:
        items = _flat(chain)
        if len(items) == 1:
            return self.builtin("-", chain)
        operator, operand = self.section([*items, _HOLE], 2)
        return self.add(hs.ApplyOp, node, self.name(None, operator), self.value(operand))

    def right_section(self, node: Node, first: Node | Token, rest: Node | None) -> SSAValue:
        (operator,) = _flat(first)
        if rest is None:
            return self.name(None, operator)
        if rest.data != "expression":
            raise CompileError("an annotation in a section needs parentheses", self.place(rest))
        _, operand = self.section([_HOLE, operator, *_flat(rest.children[0]), rest.children[1]], 1)
        return self.add(
            hs.ApplyOp,
            operator,
            self.builtin("flip", operator),
            self.name(None, operator),
            self.value(operand),
        )

    def section(self, items: Sequence[Any], hole: int) -> tuple[Token, Node]:
        """Its operator and its one operand. `hole` is the place of the other among the root's children."""
        root: Any = self.tree(items)
        if root.data != "binary" or root.children[hole] is not _HOLE:
            raise CompileError("the operand of this section needs parentheses", self.place(root))
        return root.children[0], root.children[3 - hole]

    def list_(self, node: Node, *elements: Node) -> SSAValue:
        return self.add(hs.ListOp, node, *map(self.value, elements))

    def range_(self, node: Node, first: Node, last: Node | None) -> SSAValue:
        function = self.builtin("enumFrom" if last is None else "enumFromTo", node)
        return self.add(hs.ApplyOp, node, function, *map(self.value, filter(None, (first, last))))

    def lambda_(self, node: Node, binders: Node, body: Node) -> SSAValue:
        if not binders.children:
            raise CompileError("a lambda needs a parameter", self.place(node))
        return self.add(hs.LambdaOp, node, regions=[self.region(binders.children, body)])  # pyright: ignore[reportArgumentType]

    def if_(self, node: Node, condition: Node, yes: Node, no: Node) -> SSAValue:
        return self.add(
            hs.IfOp, node, self.value(condition), regions=[self.region([], yes), self.region([], no)]
        )

    def let(self, node: Node, bindings: Node, body: Node) -> SSAValue:
        """One `let` for each binding, after those that it uses."""
        equations, signatures = self.declarations(bindings.children)
        uses = {
            name: [used for used in _free(each) if used in equations and used != name]
            for name, each in equations.items()
        }
        try:
            order = [*TopologicalSorter(uses).static_order()]
        except CycleError as cycle:
            raise outside("mutual recursion in a 'let'", self.place(equations[cycle.args[1][0]])) from None

        def nest(position: int) -> SSAValue:
            if position == len(order):
                return self.value(body)
            name, *binders, value = equations[order[position]].children
            binder = [Tree("binder", [name, signatures.get(order[position])])]
            bound: Any = Tree("lambda_", [Tree("binders", binders), value]) if binders else value
            regions = [self.region(binder, bound), self.region(binder, lambda: nest(position + 1))]
            return self.add(hs.LetOp, name, regions=regions)

        return nest(0)

    def declarations(self, nodes: Sequence[Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The equations and the signatures among these, by name."""
        equations, signatures = dict[str, Any](), dict[str, Any]()
        for node in nodes:
            if node.data == "equation" and equations.setdefault(name := node.children[0], node) is not node:
                raise outside(f"a second equation for '{name}'", self.place(name))
        for *names, of in (node.children for node in nodes if node.data == "signature"):
            for name in names:
                if name not in equations or signatures.setdefault(name, of) is not of:
                    raise CompileError(
                        f"'{name}' needs one equation, and at most one signature", self.place(name)
                    )
        return equations, signatures


def _flat(chain: Any) -> list[Any]:
    """The operands and operators of a chain, or the one operator that this is."""
    items: list[Any] = []
    while isinstance(chain, Tree) and chain.data == "chain":
        chain, *last = chain.children
        items += reversed(last)
    items += [] if chain is None else [chain]
    return [_dot(each) if isinstance(each, Tree) and each.data == "dot" else each for each in reversed(items)]


def _may_be_pattern(of: Any) -> bool:
    """What follows the colon in `(x:xs)` and in `(x:[y])` would read as a type too."""
    return of.data == "variable" or (of.data == "list_type" and _may_be_pattern(of.children[0]))


def _dot(node: Node) -> Token:
    return Token("OPERATOR", ".", line=node.meta.line, column=node.meta.column)


def _free(node: Any) -> list[str]:
    """The names that an expression or an equation uses and does not bind. Tokens of two kinds never match."""
    if not isinstance(node, Tree):
        return [str(node)] if isinstance(node, Token) and node.type in ("NAME", "OPERATOR") else []
    match node.data:
        case "equation":
            bound, parts = [each.children[0] for each in node.children[1:-1]], node.children[-1:]
        case "lambda_":
            bound, parts = [each.children[0] for each in node.children[0].children], node.children[1:]
        case "let":
            equations = [each for each in node.children[0].children if each.data == "equation"]
            bound, parts = [each.children[0] for each in equations], [*equations, node.children[1]]
        case _:
            bound, parts = [], node.children[:2] if node.data == "annotated" else node.children
    return [name for part in parts for name in _free(part) if name not in bound]
