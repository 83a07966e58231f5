"""Checks the names in a `.proc` program, and infers which values are integers and which booleans."""

from collections.abc import Sequence

from xdsl.dialects.builtin import i1, i64
from xdsl.ir import Attribute

from .proc_syntax import Expression, Procedure, Source, Statement, Token


class Unknown:
    """A type that may not be known yet: a node of a union-find forest."""

    def __init__(self, known: Attribute | None = None):
        self.known = known
        self.parent = self

    def root(self) -> "Unknown":
        node = self
        while node.parent is not node:
            node.parent = node.parent.parent
            node = node.parent
        return node

    @property
    def type(self) -> Attribute:
        """What nothing constrains is an integer."""
        return self.root().known or i64

    def __str__(self) -> str:
        return "a boolean" if self.type is i1 else "an integer"


class ProcedureType:
    def __init__(self, procedure: Procedure):
        self.variables = {parameter.text: Unknown() for parameter in procedure.parameters}
        """In order of first mention, parameters first."""
        self.parameters = list(self.variables.values())
        returns = (block[-1] for _, block in procedure.blocks if block[-1].kind == "ret")
        first = next(returns, None)
        self.results = None if first is None else [Unknown() for _ in first.expressions]
        """None for a procedure that never returns, until a call says how many it expects."""

    def variable(self, name: Token) -> Unknown:
        if name.text not in self.variables:
            self.variables[name.text] = Unknown()
        return self.variables[name.text]


class Inference:
    def __init__(self, source: Source, procedures: Sequence[Procedure]):
        self.source = source
        self.integer, self.boolean = Unknown(i64), Unknown(i1)
        self.require_distinct([procedure.name for procedure in procedures], "procedure")
        self.types = {procedure.name.text: ProcedureType(procedure) for procedure in procedures}
        for procedure in procedures:
            self.require_distinct(procedure.parameters, "parameter")
        for procedure in procedures:
            labels = self.require_distinct([label for label, _ in procedure.blocks], "label")
            for _, statements in procedure.blocks:
                for statement in statements:
                    self.statement(statement, self.types[procedure.name.text])
                for label in statements[-1].labels:
                    if label.text not in labels:
                        source.fail(label, f"'{procedure.name.text}' has no label '{label.text}'")

    def require_distinct(self, names: Sequence[Token], what: str) -> set[str]:
        seen: set[str] = set()
        for name in names:
            if name.text in seen:
                self.source.fail(name, f"the {what} '{name.text}' appears twice")
            seen.add(name.text)
        return seen

    def statement(self, statement: Statement, scope: ProcedureType) -> None:
        start = statement.start
        assigned = [scope.variable(name) for name in statement.variables]
        values = [self.expression(expression, scope) for expression in statement.expressions]
        match statement.kind:
            case "assign":
                self.unify(values[0], assigned[0], start, f"the value for '{start.text}'")
            case "store":
                self.unify(values[0], self.integer, start, "an address")
                self.unify(values[1], self.integer, start, "a word of memory")
            case "if":
                self.unify(values[0], self.boolean, start, "the condition")
            case "ret":
                self.unify_all(values, scope.results or [], start, "result", "the procedure")
            case _ if (name := statement.callee) is not None:
                callee = self.types.get(name.text) or self.source.fail(
                    name, f"there is no procedure '{name.text}'"
                )
                if callee.results is None:
                    callee.results = [Unknown() for _ in assigned]
                self.require_distinct(statement.variables, "result variable")
                self.unify_all(values, callee.parameters, name, "argument", f"'{name.text}'")
                self.unify_all(assigned, callee.results, start, "result", f"'{name.text}'")
            case _:
                pass

    def expression(self, expression: Expression, scope: ProcedureType) -> Unknown:
        stack: list[Unknown] = []
        for token in expression:
            kind = token.kind
            if kind == "name":
                stack.append(scope.variable(token))
            elif kind in ("number", "True", "False"):
                stack.append(self.integer if kind == "number" else self.boolean)
            elif kind == "load":
                self.unify(stack.pop(), self.integer, token, "an address")
                stack.append(self.integer)
            else:
                right, left = stack.pop(), stack.pop()
                if kind not in ("=", "/="):
                    self.unify(left, self.integer, token, f"the left operand of '{kind}'")
                self.unify(right, left, token, f"the right operand of '{kind}'")
                stack.append(self.integer if kind in "+-*/" else self.boolean)
        return stack[0]

    def unify(self, found: Unknown, wanted: Unknown, at: Token, what: str) -> None:
        found, wanted = found.root(), wanted.root()
        if found.known is None:
            found.parent = wanted
        elif wanted.known is None:
            wanted.parent = found
        elif found is not wanted:
            self.source.fail(at, f"{what} must be {wanted}, but is {found}")

    def unify_all(
        self, found: Sequence[Unknown], wanted: Sequence[Unknown], at: Token, noun: str, of: str
    ) -> None:
        if len(found) != len(wanted):
            self.source.fail(at, f"{of} has {len(wanted)} {noun}{'s' * (len(wanted) != 1)}, not {len(found)}")
        for number, pair in enumerate(zip(found, wanted), 1):
            self.unify(*pair, at, f"{noun} {number} of {of}")
