"""Times the import of LLVM IR, on real C and on ever more copies of it. Needs clang.

uv run benchmarks/importing.py
"""

import gc
import re
import time

from c_programs import ROOT, emit, instructions

from xdsl_hoopl.frontends.llvm.frontend import parse_llvm

REPEATS = 5


def copies(text, count):
    """Each function that the module defines, so many times under other names."""
    functions = "".join(re.findall(r"(?ms)^define .*?^}\n", text))
    more = (re.sub(r"(?m)^(define [^@]*@)", rf"\1copy{number}.", functions) for number in range(1, count))
    return text + "".join(more)


def one_function(count):
    """No two of its lines are alike."""
    lines = "".join(f"  %v{n + 1} = mul i64 %v{n}, {n}\n" for n in range(count))
    return f"define i64 @f(i64 %v0) {{\n{lines}  ret i64 %v{count}\n}}\n"


def seconds(text):
    times = []
    for _ in range(REPEATS):
        gc.collect()
        start = time.perf_counter()
        parse_llvm(text)
        times.append(time.perf_counter() - start)
    return min(times)


def main():
    source = ROOT / "tests" / "c" / "images.c"
    inputs = {flags: emit(source, *flags.split()).decode() for flags in ("-O0", "-O0 -g", "-O2", "-O2 -g")}
    inputs["-O0, 10 copies"] = copies(inputs["-O0"], 10)
    inputs |= {f"one function of {count:,}": one_function(count) for count in (10_000, 100_000)}
    print("| input | instructions | seconds | instructions a second |\n|---|---|---|---|")
    for name, text in inputs.items():
        count, taken = instructions(text.encode()), seconds(text)
        print(f"| {name} | {count:,} | {taken:.2f} | {count / taken:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
