"""Models of `arith`. On vectors and tensors its ops are just as pure, and never see a constant."""

from xdsl.dialects import arith

from .models import Compare, Compute, Literal, Select
from .registry import register

register(Literal(), arith.ConstantOp)
register(Compare("icmp"), arith.CmpiOp)
register(Compare("fcmp"), arith.CmpfOp)
register(Select(), arith.SelectOp)

for _op_class, _operation in {
    arith.AddiOp: "add",
    arith.SubiOp: "sub",
    arith.MuliOp: "mul",
    arith.AndIOp: "and",
    arith.OrIOp: "or",
    arith.XOrIOp: "xor",
    arith.MinSIOp: "smin",
    arith.MaxSIOp: "smax",
    arith.MinUIOp: "umin",
    arith.MaxUIOp: "umax",
    arith.ShLIOp: "shl",
    arith.ShRUIOp: "lshr",
    arith.ShRSIOp: "ashr",
    arith.DivSIOp: "sdiv",
    arith.DivUIOp: "udiv",
    arith.RemSIOp: "srem",
    arith.RemUIOp: "urem",
    arith.FloorDivSIOp: "floor_sdiv",
    arith.CeilDivSIOp: "ceil_sdiv",
    arith.CeilDivUIOp: "ceil_udiv",
    arith.AddUIExtendedOp: "uadd_extended",
    arith.MulSIExtendedOp: "smul_extended",
    arith.MulUIExtendedOp: "umul_extended",
    arith.AddfOp: "fadd",
    arith.SubfOp: "fsub",
    arith.MulfOp: "fmul",
    arith.DivfOp: "fdiv",
    arith.NegfOp: "fneg",
    arith.MinimumfOp: "minimum",
    arith.MaximumfOp: "maximum",
    arith.MinnumfOp: "minnum",
    arith.MaxnumfOp: "maxnum",
    arith.TruncIOp: "trunc",
    arith.ExtSIOp: "sext",
    arith.ExtUIOp: "zext",
    arith.IndexCastOp: "index_cast",
    arith.ExtFOp: "fpext",
    arith.TruncFOp: "fptrunc",
    arith.SIToFPOp: "sitofp",
    arith.UIToFPOp: "uitofp",
    arith.FPToSIOp: "fptosi",
    arith.FPToUIOp: "fptoui",
    arith.BitcastOp: "bitcast",
}.items():
    register(Compute.of(_operation), _op_class)
