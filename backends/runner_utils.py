"""MLIR's runner utilities for scalars, as LLVM's text, for programs that declare them.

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
