"""The functional language. One set of ops serves all its phases, and `semantics/hs_phases.py` says which.

Until lambdas are lifted, an expression is a tree of ops, whose root gives its value. `Int` is `i64`, and
`Bool` is `i1`.
"""

from collections.abc import Mapping, Sequence

from xdsl.dialects.builtin import (
    FlatSymbolRefAttrConstr,
    FunctionType,
    IntegerAttr,
    StringAttr,
    SymbolNameConstraint,
    SymbolRefAttr,
)
from xdsl.ir import Attribute, Dialect, Operation, ParametrizedAttribute, Region, SSAValue, TypeAttribute
from xdsl.irdl import (
    IRDLOperation,
    irdl_attr_definition,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    opt_result_def,
    prop_def,
    region_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.traits import HasParent, IsolatedFromAbove, IsTerminator, SymbolOpInterface
from xdsl.utils.exceptions import VerifyException

from .rules import Activation


@irdl_attr_definition
class ListType(ParametrizedAttribute, TypeAttribute):
    name = "hs.list"

    element: Attribute


@irdl_attr_definition
class ArrowType(ParametrizedAttribute, TypeAttribute):
    name = "hs.arrow"

    argument: Attribute
    result: Attribute


@irdl_attr_definition
class VariableType(ParametrizedAttribute, TypeAttribute):
    """Any type."""

    name = "hs.variable"

    letter: StringAttr


@irdl_attr_definition
class IOType(ParametrizedAttribute, TypeAttribute):
    """`IO ()`, which only `main` has."""

    name = "hs.io"


@irdl_attr_definition
class UnknownType(ParametrizedAttribute, TypeAttribute):
    """In place of a type that the source does not give, until it is inferred."""

    name = "hs.unknown"


UNKNOWN, IO = UnknownType(), IOType()


def arrows(arguments: Sequence[Attribute], result: Attribute) -> Attribute:
    for argument in reversed(arguments):
        result = ArrowType(argument, result)
    return result


def split_arrows(of: Attribute, count: int) -> tuple[list[Attribute], Attribute]:
    """Undoes `arrows`, for at most `count` arguments."""
    arguments: list[Attribute] = []
    while len(arguments) < count and isinstance(of, ArrowType):
        arguments.append(of.argument)
        of = of.result
    return arguments, of


def type_variables(of: Attribute) -> list[VariableType]:
    if isinstance(of, ArrowType | ListType):
        return list(dict.fromkeys(each for part in of.parameters for each in type_variables(part)))
    return [of] if isinstance(of, VariableType) else []


def match_type(
    general: Attribute, special: Attribute, known: Mapping[Attribute, Attribute]
) -> dict[Attribute, Attribute] | None:
    """`known`, with what the other variables must be for one type to become the other. None if it cannot."""
    found, pending = dict(known), [(general, special)]
    while pending:
        general, special = pending.pop()
        if isinstance(general, ArrowType | ListType) and isinstance(special, type(general)):
            pending += zip(general.parameters, special.parameters)
        elif special != (
            found.setdefault(general, special) if isinstance(general, VariableType) else general
        ):
            return None
    return found


def parameters(region: Region) -> Sequence[SSAValue]:
    return region.block.args


def yielded(region: Region, index: int = 0) -> SSAValue:
    last = region.block.last_op
    assert last is not None
    return last.operands[index]


def _check_body(region: Region, parameters: int | None = None, results: int = 1) -> None:
    last = region.block.last_op
    if not isinstance(last, YieldOp) or len(last.values) != results:
        raise VerifyException(f"a region must end by yielding {results} value{'s' * (results != 1)}")
    if parameters not in (None, len(region.block.args)):
        raise VerifyException(f"a region takes {parameters} arguments")


@irdl_op_definition
class YieldOp(IRDLOperation):
    """Gives the value of a region."""

    name = "hs.yield"

    values = var_operand_def()

    traits = traits_def(IsTerminator())
    assembly_format = "attr-dict ($values^ `:` type($values))?"


@irdl_op_definition
class DefinitionOp(IRDLOperation):
    """A top-level equation. It may have the inliner's marks, `hoopl.inline` and `hoopl.noinline`."""

    name = "hs.definition"

    sym_name = prop_def(SymbolNameConstraint())
    signature = opt_prop_def()
    body = region_def("single_block")

    traits = traits_def(IsolatedFromAbove(), SymbolOpInterface())

    def verify_(self) -> None:
        _check_body(self.body)


@irdl_op_definition
class RuleOp(IRDLOperation):
    """Its region takes the rule's variables, and yields the left side and the right."""

    name = "hs.rule"

    rule_name = prop_def(StringAttr)
    activation = opt_prop_def(StringAttr)
    body = region_def("single_block")

    traits = traits_def(IsolatedFromAbove())

    def verify_(self) -> None:
        _check_body(self.body, results=2)
        if self.activation is not None:
            Activation.parse(self.activation.data)


class Expression(IRDLOperation):
    result = result_def()


@irdl_op_definition
class LiteralOp(Expression):
    """An `Int` or a `Bool`."""

    name = "hs.literal"

    value = prop_def(IntegerAttr)

    assembly_format = "$value attr-dict `->` type($result)"


@irdl_op_definition
class GlobalOp(Expression):
    """A use of a definition, at an instance of its type."""

    name = "hs.global"

    symbol = prop_def(SymbolRefAttr)

    assembly_format = "$symbol attr-dict `:` type($result)"


@irdl_op_definition
class BuiltinOp(Expression):
    """A use of a function or an operator of the prelude."""

    name = "hs.builtin"

    function = prop_def(StringAttr)

    assembly_format = "$function attr-dict `:` type($result)"


@irdl_op_definition
class LocalOp(Expression):
    """A use of a parameter, or of what a `let` names."""

    name = "hs.local"

    variable = operand_def()

    assembly_format = "$variable attr-dict `:` type($variable) `as` type($result)"


@irdl_op_definition
class ApplyOp(Expression):
    """Applies a function, maybe to fewer arguments than its definition has parameters, or to more."""

    name = "hs.apply"

    function = operand_def()
    arguments = var_operand_def()

    assembly_format = "$function `(` $arguments `)` attr-dict `:` functional-type(operands, results)"


@irdl_op_definition
class ListOp(Expression):
    """A list of its operands."""

    name = "hs.list_of"

    elements = var_operand_def()

    assembly_format = "`[` $elements `]` attr-dict `:` functional-type(operands, results)"


@irdl_op_definition
class AnnotateOp(Expression):
    """Its operand, which must have the stated type."""

    name = "hs.annotate"

    value = operand_def()
    stated = prop_def()

    assembly_format = "$value `as` $stated attr-dict `:` functional-type(operands, results)"


@irdl_op_definition
class LambdaOp(Expression):
    """A function, whose region takes its parameters."""

    name = "hs.lambda"

    body = region_def("single_block")

    assembly_format = "$body attr-dict `:` type($result)"

    def verify_(self) -> None:
        _check_body(self.body)
        if not self.body.block.args:
            raise VerifyException("a lambda needs a parameter")


@irdl_op_definition
class IfOp(IRDLOperation):
    """Evaluates only the arm that it needs. It loses its result if that is unused and an arm may fail."""

    name = "hs.if"

    condition = operand_def()
    result = opt_result_def()
    then_region = region_def("single_block")
    else_region = region_def("single_block")

    assembly_format = (
        "$condition $then_region `else` $else_region attr-dict `:` type($condition) (`->` type($result)^)?"
    )

    def verify_(self) -> None:
        for region in self.regions:
            _check_body(region, parameters=0, results=len(self.results))


@irdl_op_definition
class LetOp(Expression):
    """Each region takes what is named: the first so that a function can call itself."""

    name = "hs.let"

    bound = region_def("single_block")
    body = region_def("single_block")

    assembly_format = "$bound `in` $body attr-dict `:` type($result)"

    def verify_(self) -> None:
        for region in self.regions:
            _check_body(region, parameters=1)


@irdl_op_definition
class FunctionOp(IRDLOperation):
    """A definition or a lambda, once lambdas are lifted. It keeps a definition's marks."""

    name = "hs.function"

    sym_name = prop_def(SymbolNameConstraint())
    function_type = prop_def(FunctionType)
    builtin = opt_prop_def(StringAttr)
    """The function of the prelude that it is."""
    body = region_def("single_block")

    traits = traits_def(IsolatedFromAbove(), SymbolOpInterface())

    def verify_(self) -> None:
        if not isinstance(self.body.block.last_op, ReturnOp):
            raise VerifyException("a function must end by returning a value")


@irdl_op_definition
class ReturnOp(IRDLOperation):
    """Gives the value of a function."""

    name = "hs.return"

    value = operand_def()

    traits = traits_def(IsTerminator(), HasParent(FunctionOp))
    assembly_format = "$value attr-dict `:` type($value)"


class _Naming(Expression):
    callee = prop_def(FlatSymbolRefAttrConstr)
    arguments = var_operand_def()

    assembly_format = "$callee `(` $arguments `)` attr-dict `:` functional-type(operands, results)"


@irdl_op_definition
class CallOp(_Naming):
    """Gives a function all its arguments."""

    name = "hs.call"


@irdl_op_definition
class ClosureOp(_Naming):
    """Gives a function too few arguments. What a lambda captures are its first arguments."""

    name = "hs.closure"


@irdl_op_definition
class PrimitiveOp(Expression):
    """Gives a function of the prelude all its arguments."""

    name = "hs.primitive"

    function = prop_def(StringAttr)
    arguments = var_operand_def()

    assembly_format = "$function `(` $arguments `)` attr-dict `:` functional-type(operands, results)"


def head_of(value: SSAValue) -> Operation | None:
    """The op of the function that an expression applies, or of the expression itself if it applies none."""
    while isinstance(op := value.owner, ApplyOp):
        value = op.function
    return op if isinstance(op, Operation) else None


HS = Dialect(
    "hs",
    [
        *(DefinitionOp, RuleOp, YieldOp, LiteralOp, GlobalOp, BuiltinOp, LocalOp),
        *(ApplyOp, ListOp, AnnotateOp, LambdaOp, IfOp, LetOp),
        *(FunctionOp, ReturnOp, CallOp, ClosureOp, PrimitiveOp),
    ],
    [ListType, ArrowType, VariableType, IOType, UnknownType],
)
