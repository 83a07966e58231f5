"""Time `hoopl-rules` with and without rules that cannot match, and beside xdsl-opt's `apply-pdl`.

    uv run benchmarks/rules.py [--seed N] [--repeats N] [--ops N]

Both tools get the same rules and the same program: one block of random arithmetic, in which about one op
in eight is the root of a left side. Every figure is the time that a tool reports for its pass, which for us
includes constant propagation and the removal of dead code. Runs take turns, and the quickest counts.
"""

import argparse
import random
import tempfile
from functools import partial
from pathlib import Path

from measure import TOOLS, in_turns, measure

# A term is a variable, a number, or an op with two terms.
IDENTITIES = [
    (("addi", "x", 0), "x"),
    (("subi", "x", 0), "x"),
    (("muli", "x", 1), "x"),
    (("ori", "x", 0), "x"),
    (("xori", "x", 0), "x"),
    (("andi", "x", "x"), "x"),
    (("ori", "x", "x"), "x"),
    (("muli", "x", 2), ("addi", "x", "x")),
    (("addi", ("subi", "x", "y"), "y"), "x"),
    (("subi", ("addi", "x", "y"), "y"), "x"),
    (("xori", ("xori", "x", "y"), "y"), "x"),
    (("subi", "x", ("subi", "x", "y")), "y"),
]
OPS = ["addi", "subi", "muli", "xori"]


def misses(rng, count):
    """They are made of the program's own ops. Only a constant that it lacks rules them out."""
    shapes = [
        lambda c: (rng.choice(OPS), "x", c),
        lambda c: (rng.choice(OPS), (rng.choice(OPS), "x", c), "y"),
    ]
    return [(rng.choice(shapes)(1000 + number), "x") for number in range(count)]


def emit(term, lines, names):
    if isinstance(term, str):
        return names[term]
    if isinstance(term, int):
        text = f"arith.constant {term} : i64"
    else:
        text = f"arith.{term[0]} {emit(term[1], lines, names)}, {emit(term[2], lines, names)} : i64"
    lines.append(f"%v{len(lines)} = {text}")
    return f"%v{len(lines) - 1}"


def variables(term):
    if isinstance(term, tuple):
        return variables(term[1]) | variables(term[2])
    return {term} if isinstance(term, str) else set()


def program(rng, ops):
    lines, recent = [], ["%a", "%b"]
    while len(lines) < ops:
        term = rng.choice(IDENTITIES)[0] if rng.random() < 0.6 else (rng.choice(OPS), "x", "y")
        names = {"x": recent[-1], "y": rng.choice(["%a", "%b"])}
        # Each value is used, whatever the rules make of the next.
        names["y"] = emit(term, lines, names)
        recent.append(emit(("addi", ("muli", "x", 3), "y"), lines, names))
    return "\n".join(
        ["func.func @main(%a: i64, %b: i64) -> i64 {", *lines, f"func.return {recent[-1]} : i64", "}"]
    )


def as_rule(number, left, right):
    lines, names = [], {name: f"%{name}" for name in sorted(variables(left))}
    lines.append(f"hoopl.left {emit(left, lines, names)} : i64")
    lines.append(f"hoopl.right {emit(right, lines, names)} : i64")
    header = ", ".join(f"{name}: i64" for name in names.values())
    return "\n".join([f'hoopl.rule "r{number}" forall <i64> ({header}) {{', *lines, "}"])


def as_pattern(number, left, right):
    lines = ["%t = pdl.type : i64", *(f"%{name} = pdl.operand" for name in sorted(variables(left)))]

    def operation(term):
        if isinstance(term, int):
            lines.append(f"%a{len(lines)} = pdl.attribute = {term} : i64")
            text = f'"arith.constant" {{"value" = %a{len(lines) - 1}}}'
        else:
            text = f'"arith.{term[0]}" ({value(term[1])}, {value(term[2])} : !pdl.value, !pdl.value)'
        lines.append(f"%o{len(lines)} = pdl.operation {text} -> (%t : !pdl.type)")
        return f"%o{len(lines) - 1}"

    def value(term):
        if isinstance(term, str):
            return f"%{term}"
        op = operation(term)
        lines.append(f"%r{len(lines)} = pdl.result 0 of {op}")
        return f"%r{len(lines) - 1}"

    root = operation(left)
    lines.append(f"pdl.rewrite {root} {{")
    lines.append(f"pdl.replace {root} with ({value(right)} : !pdl.value)")
    return "\n".join(["pdl.pattern : benefit(1) {", *lines, "}", "}"])


def ours(rules, path):
    passes = ["-p", "hoopl-rules{identities=false}", "--time-passes"]
    return measure(
        TOOLS / "opt-tool", path, "--rules", rules, *passes, "-o", path.with_name("ours.mlir")
    ).in_passes


def pdl(patterns, path):
    passes = ["-p", f'apply-pdl{{pdl_file="{patterns}"}}', "--time-passes"]
    return measure(TOOLS / "xdsl-opt", path, *passes, "-o", path.with_name("theirs.mlir")).stages["apply-pdl"]


def check(path):
    """Both outputs give the input's result, and ours has no more ops than theirs."""
    versions = [path, path.with_name("ours.mlir"), path.with_name("theirs.mlir")]
    run = ["--run", "--args", "3,7", "--jit-opt", "0"]
    before, after, theirs = (each.read_text().count("arith.") for each in versions)
    results = {measure(TOOLS / "opt-tool", each, *run).output for each in versions}
    if len(results) != 1 or not after <= theirs < before:
        raise SystemExit(f"the outputs for {path.name} do not agree")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--ops", type=int, default=30_000)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as folder:

        def write(name, text):
            Path(folder, name).write_text(text)
            return Path(folder, name)

        def table(render, rules):
            return "\n".join(render(number, *rule) for number, rule in enumerate(rules))

        crowd = IDENTITIES + misses(rng, 500)
        large = write("large.mlir", program(rng, options.ops))
        few, many = (write(f"rules{len(each)}.mlir", table(as_rule, each)) for each in (IDENTITIES, crowd))
        few_pdl, many_pdl = (
            write(f"pdl{len(each)}.mlir", table(as_pattern, each)) for each in (IDENTITIES, crowd)
        )
        jobs = [partial(ours, few, large), partial(ours, many, large), partial(pdl, few_pdl, large)]
        plain, crowded, theirs = in_turns(jobs, options.repeats)
        check(large)
        # apply-pdl tries every pattern at every op, and would take minutes on the large program.
        small = write("small.mlir", program(rng, options.ops // 10))
        small_ours, small_theirs = in_turns([partial(ours, many, small), partial(pdl, many_pdl, small)], 1)
        check(small)
    print("| rules | ops | hoopl-rules (s) | apply-pdl (s) | times as fast |\n|---|---|---|---|---|")
    print(f"| 12 | {options.ops:,} | {plain:.3f} | {theirs:.2f} | {theirs / plain:.1f} |")
    print(f"| 512 | {options.ops:,} | {crowded:.3f} | | |")
    ratio = small_theirs / small_ours
    print(f"| 512 | {options.ops // 10:,} | {small_ours:.3f} | {small_theirs:.2f} | {ratio:.0f} |")
    print(f"\nThe 500 rules that do not match slow the pass by {crowded / plain - 1:.0%}.")


if __name__ == "__main__":
    main()
