"""The lowering computes what NumPy, libm and MLIR's own lowering do."""

import ctypes
import ctypes.util
import itertools
import math
import random
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import CONTEXT, optimize, parse
from random_views import random_views
from test_evaluator import edge_values
from xdsl.dialects import math as math_dialect
from xdsl.transforms import get_all_passes

from xdsl_hoopl.backends.jit import Program, jit
from xdsl_hoopl.backends.llvm_text import llvm_text
from xdsl_hoopl.backends.native import compile_object
from xdsl_hoopl.backends.process import run_in_child
from xdsl_hoopl.passes.flatten import Flatten
from xdsl_hoopl.passes.to_llvm import ToLLVM
from xdsl_hoopl.semantics import CompileError, Float, model_of

LIBM = ctypes.CDLL(ctypes.util.find_library("m"))
MLIR_LIBRARIES = Path("/usr/lib/llvm-22/lib")
needs_cc = pytest.mark.skipif(not shutil.which("cc"), reason="no cc")
needs_runner_utils = pytest.mark.skipif(
    not any(MLIR_LIBRARIES.glob("libmlir_runner_utils.so*")), reason="no runner utilities of MLIR's"
)


def verified_jit(text, level=3):
    """Also checks that the lowered module verifies, which compiling does not."""
    optimize(parse(text), ToLLVM)
    return jit(text, level)


def function(name, op, inputs, output):
    arguments = [f"%a{index}" for index in range(len(inputs))]
    return f"""func.func @{name}({", ".join(map(": ".join, zip(arguments, inputs)))}) -> {output} {{
      %r = "{op}"({", ".join(arguments)}) : ({", ".join(inputs)}) -> {output}
      func.return %r : {output} }}"""


@pytest.mark.parametrize("seed", range(8))
def test_views_against_numpy(seed):
    rng = random.Random(seed)
    cases = [random_views(rng, f"f{number}") for number in range(12)]
    functions = verified_jit("\n".join(case.text for case in cases), level=3 if seed % 4 == 0 else 0)
    for name, case in zip(functions, cases):
        before = case.view.copy()
        view, copy = functions[name](case.argument, *case.numbers)
        assert np.array_equal(copy, before), case.text
        assert np.array_equal(view, before) and np.shares_memory(view, case.view), case.text
        view += 1000
        assert np.array_equal(case.view, before + 1000), case.text


INTEGER_MATH = {"absi": 1, "ctlz": 1, "cttz": 1, "ctpop": 1, "ipowi": 2}
FLOAT_MATH = {
    name: len(op.get_irdl_definition().operands)
    for op in math_dialect.Math.operations
    if (name := op.name.removeprefix("math.")) not in (*INTEGER_MATH, "fpowi")
}
REALS = [
    sign * x for x in (0.0, 1e-20, 0.3, 0.5, 1.0, 2.5, 3.0, 710.0, math.inf, math.nan) for sign in (1, -1)
]


def from_libm(name, c_type, operands):
    if name == "rsqrt":
        with np.errstate(all="ignore"):
            return float(1 / np.sqrt(np.array(operands[0], c_type)))
    exact = LIBM[{"absf": "fabs", "powf": "pow"}.get(name, name) + "f" * (c_type is ctypes.c_float)]
    exact.restype = c_type
    return exact(*map(c_type, operands))


@pytest.mark.parametrize(("of", "c_type", "level"), [("f32", ctypes.c_float, 3), ("f64", ctypes.c_double, 0)])
def test_math_against_libm(of, c_type, level):
    # Each function has the name of its op, and so most have that of the one in libm which they call.
    text = "".join(function(name, f"math.{name}", [of] * count, of) for name, count in FLOAT_MATH.items())
    functions = jit(text, level)
    for name, count in FLOAT_MATH.items():
        for operands in itertools.product(REALS, repeat=count):
            assert repr(functions[name](*operands)) == repr(from_libm(name, c_type, operands)), (
                name,
                operands,
            )


def test_math_on_halves():
    names = [name for name, count in FLOAT_MATH.items() if count == 1 and name != "rsqrt"]
    functions = jit("".join(function(name, f"math.{name}", ["f16"], "f16") for name in names), level=0)
    for name, x in itertools.product(names, np.array(REALS, np.float16)):
        with np.errstate(over="ignore"):
            expected = np.float16(from_libm(name, ctypes.c_float, [x]))
        assert repr(functions[name](x)) == repr(float(expected)), (name, x)


def test_a_double_is_rounded_to_a_bfloat_once():
    f = jit("""func.func @f(%x: f64) -> f64 { %short = arith.truncf %x : f64 to bf16
        %long = arith.extf %short : bf16 to f64  func.return %long : f64 }""").f
    unit, tiny = 2.0**-7, 2.0**-40
    pairs = [(1 + unit / 2, 1.0), (1 + unit / 2 + tiny, 1 + unit), (1 + unit * 1.5, 1 + unit * 2)]
    pairs += [(1 + unit * 1.5 - tiny, 1 + unit), (1e300, math.inf), (1e-300, 0.0), (math.nan, math.nan)]
    for (x, nearest), sign in itertools.product(pairs, (1, -1)):
        assert repr(f(sign * x)) == repr(sign * nearest), x


def test_math_folds_to_what_it_runs_to():
    cases = [
        (name, [of] * count) for name, count in INTEGER_MATH.items() for of in ("i1", "i8", "i64", "index")
    ]
    cases += [
        (name, [of] * count) for name, count in FLOAT_MATH.items() for of in ("f32", "f64") if count < 3
    ]
    module = parse(
        "".join(function(f"f{n}", f"math.{name}", of, of[0]) for n, (name, of) in enumerate(cases))
    )
    program, folding = Program(module, [f"f{n}" for n in range(len(cases))], level=0), set()
    for each in module.ops:
        op = each.body.block.first_op
        halves = (
            [Float.of(x, each.args[0].type.bitwidth) for x in (0.5, -2.5, 0.49999999999999994)]
            if "fastmath" in op.properties
            else []
        )
        for operands in itertools.product(
            [*edge_values(op.result_types[0]), *halves], repeat=len(op.operands)
        ):
            if (folded := model_of(op).evaluate(op, operands)) is not None:
                folding.add(op.name.removeprefix("math."))
                assert program.call(each.sym_name.data, *operands) == list(folded), (op, operands)
    exact = {"absf", "ceil", "copysign", "floor", "round", "roundeven", "sqrt", "trunc"}
    assert folding == {*INTEGER_MATH, *exact}


def test_powers_with_integer_exponents():
    functions = verified_jit(
        function("real", "math.fpowi", ["f64", "i64"], "f64")
        + function("whole", "math.ipowi", ["i32"] * 2, "i32")
    )
    reals = [(2, 10), (2, -2), (-2, 3), (math.nan, 0), (-0.0, -1), (-1, -(2**63)), (0.5, 2**40)]
    assert [functions.real(*pair) for pair in reals] == [1024, 0.25, -8, 1, -math.inf, 1, 0]
    wholes = [(3, 4), (0, 0), (2, 31), (2, -1), (-1, -3), (-1, -2), (1, -5)]
    assert [functions.whole(*pair) for pair in wholes] == [81, 1, -(2**31), 0, -1, 1, 1]


def test_atomic_updates():
    updates = [np.add, np.add, np.bitwise_and, lambda a, b: b, np.maximum, np.fmax, np.maximum, np.maximum]
    updates += [
        np.minimum,
        np.fmin,
        np.minimum,
        np.minimum,
        np.multiply,
        np.multiply,
        np.bitwise_or,
        np.bitwise_xor,
    ]
    types = [
        np.float32 if kind in (0, 4, 5, 8, 9, 12) else np.uint32 if kind in (7, 11) else np.int32
        for kind in range(16)
    ]
    names = ["f32" if of is np.float32 else "i32" for of in types]
    functions = verified_jit(
        "".join(
            f"""func.func @f{kind}(%m: memref<?x{of}>, %i: index, %x: {of}) -> {of} {{
              %old = "memref.atomic_rmw"(%x, %m, %i) <{{kind = {kind} : i64}}> : ({of}, memref<?x{of}>,
                index) -> {of}
              func.return %old : {of} }}"""
            for kind, of in enumerate(names)
        )
    )
    for kind, (update, of) in enumerate(zip(updates, types)):
        for operand in (-6, 11, *[math.nan] * (of is np.float32)):
            cells, x = np.array([1, 5], of), np.array(operand).astype(of)[()]
            assert functions[f"f{kind}"](cells, 1, x) == 5
            np.testing.assert_array_equal(cells, [1, update(of(5), x)])


@pytest.mark.parametrize("level", [0, 3])
def test_a_counter_never_wraps_round(level):
    trips = jit(
        """func.func @trips(%start: i8, %stop: i8, %step: i8) -> i32 {
          %zero = arith.constant 0 : i32  %one = arith.constant 1 : i32
          %total = scf.for %i = %start to %stop step %step iter_args(%n = %zero) -> (i32) : i8 {
            %more = arith.addi %n, %one : i32  scf.yield %more : i32 }
          func.return %total : i32 }""",
        level,
    ).trips
    ends = [-128, -127, -100, -1, 0, 1, 100, 126, 127]
    for bounds in itertools.product(ends, ends, [1, 2, 3, 100, 127]):
        assert trips(*bounds) == len(range(*bounds)), bounds


STACK_USERS = {
    "for": """scf.for %i = %c0 to %n step %c1 { BODY }""",
    "while": """%last = scf.while (%i = %c0) : (index) -> index { BODY
          %more = arith.cmpi slt, %i, %n : index  scf.condition(%more) %i : index
        } do { ^trip(%j: index): %next = arith.addi %j, %c1 : index  scf.yield %next : index }""",
    "scope": """scf.for %i = %c0 to %n step %c1 { memref.alloca_scope {
          %dynamic = memref.alloca(%c64) : memref<?xindex>  memref.store %i,
            %dynamic[%c1] : memref<?xindex> } }""",
}


@pytest.mark.parametrize("loop", STACK_USERS)
@pytest.mark.parametrize("passes", [[], [Flatten]])
def test_a_loop_does_not_fill_the_stack(loop, passes):
    body = """%fixed = memref.alloca() : memref<64xindex>
        memref.store %i, %fixed[%c1] : memref<64xindex>
        %any = "memref.cast"(%fixed) : (memref<64xindex>) -> memref<*xindex>
        %size = memref.dim %any, %c0 : memref<*xindex>
        %same = scf.for %k = %c0 to %c1 step %c1 iter_args(%m = %fixed) -> (memref<64xindex>) {
          scf.yield %m : memref<64xindex> }"""
    module = parse(f"""func.func @f(%n: index) -> index {{
        %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %c64 = arith.constant 64 : index
        {STACK_USERS[loop].replace("BODY", body)}
        func.return %c64 : index }}""")
    f = jit(optimize(module, *passes) if passes else module, level=0).f
    assert run_in_child(lambda: f(3_000_000)) == 64


def test_a_buffer_that_is_carried_to_the_next_trip_is_its_own():
    f = jit("""func.func @f(%first: memref<1xindex>, %n: index) -> index {
        %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index
        %last:2 = scf.for %i = %c0 to %n step %c1 iter_args(%old = %first, %sum = %c0) -> (memref<1xindex>,
          index) {
          %new = memref.alloca() : memref<1xindex>
          memref.store %i, %new[%c0] : memref<1xindex>
          %previous = memref.load %old[%c0] : memref<1xindex>
          %more = arith.addi %sum, %previous : index
          scf.yield %new, %more : memref<1xindex>, index }
        func.return %last#1 : index }""").f
    assert f(np.array([100]), 5) == 100 + 0 + 1 + 2 + 3


def xdsl_lowered(text, *names):
    module = parse(text)
    for name in names:
        get_all_passes()[name]()().apply(CONTEXT, module)
    return module


def test_linalg_through_its_loops():
    functions = jit(
        xdsl_lowered(
            """func.func @product(%a: memref<?x?xf64>, %b: memref<?x?xf64>, %c: memref<?x?xf64>) {
              %zero = arith.constant 0.0 : f64
              linalg.fill ins(%zero : f64) outs(%c : memref<?x?xf64>)
              linalg.matmul ins(%a, %b : memref<?x?xf64>, memref<?x?xf64>) outs(%c : memref<?x?xf64>)
              func.return }
            func.func @correlate(%x: memref<9xf64>, %w: memref<3xf64>, %y: memref<4xf64>) {
              linalg.generic {indexing_maps = [affine_map<(i, k) -> (i * 2 + k)>, affine_map<(i, k) -> (k)>,
                  affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
                  ins(%x, %w : memref<9xf64>, memref<3xf64>) outs(%y : memref<4xf64>) {
              ^cell(%a: f64, %b: f64, %sum: f64):
                %more = math.fma %a, %b, %sum : f64
                linalg.yield %more : f64 }
              func.return }""",
            "convert-linalg-to-loops",
        )
    )
    a, b, c = np.arange(6.0).reshape(2, 3), np.arange(12.0).reshape(3, 4), np.ones((2, 4))
    functions.product(a, b, c)
    assert np.array_equal(c, a @ b)
    x, w, y = np.arange(9.0), np.array([1.0, 10, 100]), np.zeros(4)
    functions.correlate(x, w, y)
    assert np.array_equal(y, np.correlate(x, w)[::2])


def test_affine_through_xdsls_lowering():
    text = """func.func @f(%m: memref<4xindex>, %n: index) {
        affine.for %i = 0 to 4 {
          %v = "affine.min"(%i, %n) <{map = affine_map<(i)[n] -> (i * 2, n)>}> : (index, index) -> index
          "affine.store"(%v, %m, %i) <{map = affine_map<(i) -> (3 - i)>}>
            : (index, memref<4xindex>, index) -> () }
        func.return }"""
    jit(xdsl_lowered(text, "lower-affine")).f(cells := np.zeros(4, np.int64), 5)
    assert cells.tolist() == [5, 4, 2, 0]


def test_affine_with_symbols_and_negative_numbers():
    f = jit("""func.func @f(%m: memref<?xindex>, %n: index) {
        affine.for %i = 0 to %n step 2 {
          %v = affine.apply affine_map<(i)[n] -> ((i - n) mod 3 + ((i - n) floordiv 4) * 10)> (%i)[%n]
          affine.store %v, %m[%i + 1] : memref<?xindex> }
        func.return }""").f
    f(cells := np.zeros(10, np.int64), 9)
    assert cells.tolist() == [x for i in range(0, 9, 2) for x in (0, (i - 9) % 3 + (i - 9) // 4 * 10)]


PRINTS = """
func.func private @printF32(f32)  func.func private @printF64(f64)  func.func private @printF16(i16)
func.func private @printBF16(i16)  func.func private @printI64(index)  func.func private @printU64(i64)
func.func private @printOpen()  func.func private @printClose()  func.func private @printComma()
func.func private @printNewline()  func.func private @printFlops(f64)
func.func private @printString(!llvm.ptr)
llvm.mlir.global private constant @text("100%d\\00") : !llvm.array<6 x i8>
func.func @show(%n: i64, %x: f64, %bits: i16) {
  %index = arith.index_cast %n : i64 to index  %single = arith.truncf %x : f64 to f32
  %text = llvm.mlir.addressof @text : !llvm.ptr
  func.call @printOpen() : () -> ()  func.call @printI64(%index) : (index) -> ()
  func.call @printComma() : () -> ()
  func.call @printU64(%n) : (i64) -> ()  func.call @printClose() : () -> ()
  func.call @printF32(%single) : (f32) -> ()
  func.call @printComma() : () -> ()  func.call @printF64(%x) : (f64) -> ()
  func.call @printComma() : () -> ()
  func.call @printF16(%bits) : (i16) -> ()  func.call @printComma() : () -> ()
  func.call @printBF16(%bits) : (i16) -> ()
  func.call @printString(%text) : (!llvm.ptr) -> ()  func.call @printNewline() : () -> ()
  func.call @printFlops(%x) : (f64) -> ()
  func.return }
"""


def test_the_runner_utilities(capfd):
    jit(PRINTS).show(-1, 2.5e9, 0x3E00)
    assert capfd.readouterr() == (
        "( -1, 18446744073709551615 )2.5e+09, 2.5e+09, 1.5, 0.125100%d\n",
        "2.500000 GFLOPS\n",
    )
    clock = jit(
        """func.func private @rtclock() -> f64
        func.func @f() -> f64 { %t = func.call @rtclock() : () -> f64  func.return %t : f64 }"""
    )
    assert time.time() - 0.001 <= clock.f() <= time.time() + 0.001


@needs_runner_utils
def test_the_runner_utilities_print_what_mlirs_do(capfd):
    def output(libraries):
        def show():  # In a child, since a library stays in its process.
            functions = jit(PRINTS, 0, libraries)
            for x, bits in zip(
                [*REALS, 1 / 3, 1e300], itertools.cycle([1, 0x3555, 0x7C00, 0xFE00, 0x7E00, 0x8000])
            ):
                functions.show(-(2**63), x, bits)
            return 0

        assert run_in_child(show) == 0
        return capfd.readouterr()

    assert output([]) == output(sorted(MLIR_LIBRARIES.glob("libmlir_c_runner_utils.so*"))[:1])


@needs_runner_utils
@pytest.mark.parametrize("attributes", ["", "attributes {llvm.emit_c_interface}"])
def test_mlirs_library_reads_our_descriptors(attributes, capfd):
    text = f"""func.func private @printMemrefF32(memref<*xf32>) {attributes}
      func.func private @printComma()
      func.func @show(%m: memref<3x4xf32>) {{
        %view = memref.subview %m[1, 1][2, 2][1, 2] : memref<3x4xf32> to memref<2x2xf32, strided<[4, 2],
          offset: 5>>
        %any = "memref.cast"(%view) : (memref<2x2xf32, strided<[4, 2], offset: 5>>) -> memref<*xf32>
        func.call @printComma() : () -> ()
        func.call @printMemrefF32(%any) : (memref<*xf32>) -> ()
        func.return }}"""
    library = min(MLIR_LIBRARIES.glob("libmlir_runner_utils.so*"))
    assert (
        run_in_child(lambda: jit(text, 0, [library]).show(np.arange(12, dtype="f").reshape(3, 4)) or 0) == 0
    )
    printed = " ".join(capfd.readouterr().out.split())
    assert printed.startswith(", Unranked Memref")
    assert printed.endswith("rank = 2 offset = 5 sizes = [2, 2] strides = [4, 2] data = [[5, 7], [9, 11]]")


def link_and_run(folder, text, *sources):
    (folder / "program.o").write_bytes(compile_object(llvm_text(parse(text))))
    linked = subprocess.run(["cc", *sources, "program.o", "-lm"], cwd=folder, capture_output=True, text=True)
    assert (linked.returncode, linked.stderr) == (0, "")
    return subprocess.run([folder / "a.out"], capture_output=True, text=True)


@needs_cc
def test_an_object_with_a_main(tmp_path):
    done = link_and_run(
        tmp_path,
        """func.func private @printF64(f64)
        func.func @main(%count: i32) -> i32 {
          %x = arith.sitofp %count : i32 to f64  %e = math.exp %x : f64
          func.call @printF64(%e) : (f64) -> ()
          %never = arith.cmpi ne, %count, %count : i32
          cf.assert %never, "100%s"
          func.return %count : i32 }""",
    )
    assert (done.stdout, done.stderr, done.returncode) == ("2.71828", "error: assertion failed: 100%s\n", 1)


@needs_cc
def test_a_main_with_no_result_exits_with_zero(tmp_path):
    text = """func.func private @printOpen()
      func.func @main() { func.call @printOpen() : () -> ()  func.return }"""
    done = link_and_run(tmp_path, text)
    assert (done.stdout, done.returncode) == ("( ", 0)


@needs_cc
def test_an_object_that_c_calls(tmp_path):
    (tmp_path / "driver.c").write_text("""
        #include <stdbool.h>
        #include <stdio.h>
        #include <stdlib.h>
        typedef struct { double *allocated, *aligned; long offset, size, stride; } Vector;
        typedef struct { Vector copy; long size; } Results;
        extern int counter[2];
        bool is_odd(int);
        double at(double *, double *, long, long, long, long);
        void _mlir_ciface_copied(Results *, Vector *);
        void _mlir_ciface_backwards(Vector *result, Vector *v) {
          long last = v->offset + (v->size - 1) * v->stride;
          *result = (Vector){v->allocated, v->aligned, last, v->size, -v->stride};
        }
        void printNewline(void) { puts("own"); }
        int main(void) {
          double data[] = {0, 1, 2, 3, 4, 5};
          Results r;
          _mlir_ciface_copied(&r, &(Vector){data, data, 1, 3, 2});
          printf("%d %d %g %ld %g %g %d\\n", is_odd(6), is_odd(7), at(data, data, 1, 3, 2, 2), r.size,
                 r.copy.aligned[0], r.copy.aligned[2], counter[1]);
          free(r.copy.allocated);
        }""")
    done = link_and_run(
        tmp_path,
        """!any = memref<?xf64, strided<[?], offset: ?>>
        "memref.global"() <{sym_name = "counter", sym_visibility = "public", type = memref<2xi32>,
          initial_value}> : () -> ()
        func.func private @backwards(!any) -> !any attributes {llvm.emit_c_interface}
        func.func private @printNewline()
        func.func @is_odd(%n: i32) -> i1 { %bit = arith.trunci %n : i32 to i1  func.return %bit : i1 }
        func.func @at(%m: !any, %i: index) -> f64 { %x = memref.load %m[%i] : !any  func.return %x : f64 }
        func.func @copied(%m: !any) -> (memref<?xf64>, index) attributes {llvm.emit_c_interface} {
          %c0 = arith.constant 0 : index
          %n = memref.dim %m, %c0 : !any
          %copy = memref.alloc(%n) : memref<?xf64>
          %reversed = func.call @backwards(%m) : (!any) -> !any
          "memref.copy"(%reversed, %copy) : (!any, memref<?xf64>) -> ()
          func.call @printNewline() : () -> ()
          func.return %copy, %n : memref<?xf64>, index }""",
        "driver.c",
    )
    assert (done.stdout, done.returncode) == ("own\n0 1 5 3 5 1 0\n", 0)


def test_an_export_cannot_hide_the_libm_function_that_it_needs():
    with pytest.raises(CompileError, match="calls libm's tanh, which the program's @tanh hides"):
        llvm_text(parse(function("tanh", "math.tanh", ["f64"], "f64")))
