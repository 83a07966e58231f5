"""Makes ops of `arith`, `cf` and `memref` for the bodies of `func`. Only a pass has to import those."""

from collections.abc import Mapping, Sequence

from xdsl.dialects import arith, cf, memref, ub
from xdsl.dialects.builtin import DenseIntElementsAttr, IntegerType, VectorType
from xdsl.ir import Attribute, Operation, SSAValue

from .builder import OpBuilder, Way
from .constants import fit


class StandardBuilder(OpBuilder):
    constant_op = arith.ConstantOp
    jump_op = cf.BranchOp
    conditional_op = cf.ConditionalBranchOp
    select_op = arith.SelectOp

    def switch(self, flag: SSAValue, default: Way, cases: Mapping[int, Way]) -> Operation | None:
        if not isinstance(of := flag.type, IntegerType) or of.bitwidth not in (8, 16, 32, 64):
            return None
        values = DenseIntElementsAttr.from_list(VectorType(of, [len(cases)]), list(cases))
        targets, arguments = zip(*cases.values())
        return cf.SwitchOp(flag, *default, values, targets, arguments)

    def variable(self, value_type: Attribute) -> Sequence[Operation]:
        return [memref.AllocaOp.get(value_type, shape=[])]

    def read(self, variable: SSAValue, value_type: Attribute) -> Operation:
        return memref.LoadOp.get(variable, [])

    def write(self, variable: SSAValue, value: SSAValue) -> Operation:
        return memref.StoreOp.get(value, variable, [])

    def undefined(self, value_type: Attribute) -> Operation:
        # Branching on poison is undefined behaviour, so it is only for what no branch can test.
        return ub.PoisonOp(value_type) if fit(0, value_type) is None else self.constant(0, value_type)
