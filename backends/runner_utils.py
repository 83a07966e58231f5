"""What MLIR's runner libraries give to programs on scalars, as LLVM's text.

They are weak, so that a definition that is linked with an object file takes their place.
"""

from typing import NamedTuple

from .llvm_values import quoted


class Utility(NamedTuple):
    parameter: str = ""
    format: str = ""
    body: str = "call i32 (ptr, ...) @printf(ptr FORMAT)"
    result: str = "void"

    @property
    def signature(self) -> str:
        return f"{self.result} ({self.parameter})"

    def definition(self, name: str) -> str:
        text, symbol = self.format.encode() + b"\0", f"@hoopl.format.{name}"
        lines = [*self.body.replace("FORMAT", symbol).splitlines(), *["ret void"] * (self.result == "void")]
        return "\n".join(
            [
                f"\n{symbol} = private constant [{len(text)} x i8] c{quoted(text)}",
                f"define weak {self.result} @{name}({self.parameter and self.parameter + ' %x'}) {{",
                *(f"  {line.strip()}" for line in lines),
                "}",
            ]
        )


def _prints(of: str, format: str) -> Utility:
    return Utility(of, format, f"call i32 (ptr, ...) @printf(ptr FORMAT, {of} %x)")


def _prints_float(of: str, real: str) -> Utility:
    body = f"""%real = bitcast {of} %x to {real}
        %wide = fpext {real} %real to double
        call i32 (ptr, ...) @printf(ptr FORMAT, double %wide)"""
    return Utility(of, "%g", body)


_FLOPS = """%giga = fdiv double %x, 1.0e9
    call i32 (i32, ptr, ...) @dprintf(i32 2, ptr FORMAT, double %giga)"""
_CLOCK = """%time = alloca [2 x i64]
    store [2 x i64] zeroinitializer, ptr %time
    call i32 @gettimeofday(ptr %time, ptr null)
    %fields = load {i64, i32}, ptr %time
    %seconds = extractvalue {i64, i32} %fields, 0
    %micros = extractvalue {i64, i32} %fields, 1
    %whole = sitofp i64 %seconds to double
    %count = sitofp i32 %micros to double
    %part = fmul double %count, 1.0e-6
    %now = fadd double %whole, %part
    ret double %now"""

UTILITIES = {
    "printI64": [_prints("i64", "%lld")],
    "printU64": [_prints("i64", "%llu")],
    "printF64": [_prints("double", "%g")],
    "printF32": [_prints_float("float", "float")],
    # MLIR's own take the bits.
    "printF16": [_prints_float("i16", "half"), _prints_float("half", "half")],
    "printBF16": [_prints_float("i16", "bfloat"), _prints_float("bfloat", "bfloat")],
    "printString": [_prints("ptr", "%s")],
    "printOpen": [Utility(format="( ")],
    "printClose": [Utility(format=" )")],
    "printComma": [Utility(format=", ")],
    "printNewline": [Utility(format="\n")],
    "printFlops": [Utility("double", "%f GFLOPS\n", _FLOPS)],
    "rtclock": [Utility(body=_CLOCK, result="double")],
}
"""For each name, the types that a program may declare it with."""

LIBC = {
    "printf": "declare i32 @printf(ptr, ...)",
    "dprintf": "declare i32 @dprintf(i32, ptr, ...)",
    "gettimeofday": "declare i32 @gettimeofday(ptr, ptr)",
}
"""What they call."""

BFLOAT_ROUNDING = {
    "__truncsfbf2": """
define weak bfloat @__truncsfbf2(float %x) {
  %bits = bitcast float %x to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %half = add i32 %odd, 32767
  %sum = add i32 %bits, %half
  %nearest = lshr i32 %sum, 16
  %quiet = or i32 %high, 64
  %is_nan = fcmp uno float %x, %x
  %chosen = select i1 %is_nan, i32 %quiet, i32 %nearest
  %short = trunc i32 %chosen to i16
  %result = bitcast i16 %short to bfloat
  ret bfloat %result
}""",
    # To a float towards zero, with its last bit set if that is inexact, so that it is not rounded twice.
    "__truncdfbf2": """
define weak bfloat @__truncdfbf2(double %x) {
  %single = fptrunc double %x to float
  %back = fpext float %single to double
  %is_inexact = fcmp one double %back, %x
  %x_bits = bitcast double %x to i64
  %back_bits = bitcast double %back to i64
  %is_further = icmp ugt i64 %back_bits, %x_bits
  %step = sext i1 %is_further to i32
  %bits = bitcast float %single to i32
  %inner = add i32 %bits, %step
  %odd = or i32 %inner, 1
  %chosen = select i1 %is_inexact, i32 %odd, i32 %bits
  %sticky = bitcast i32 %chosen to float
  %result = call bfloat @__truncsfbf2(float %sticky)
  ret bfloat %result
}""",
}
"""LLVM calls these where the CPU has no such instruction, and a libgcc before version 13 lacks them."""
