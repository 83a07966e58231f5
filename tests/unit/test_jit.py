"""`jit` passes numbers and arrays, checks them, and keeps alive what it must."""

import gc
import math
import os
import re
import shutil
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import ROOT, parse

from xdsl_hoopl.backends import arrays
from xdsl_hoopl.backends.jit import ProgramFailure, jit
from xdsl_hoopl.frontends.proc import parse_proc
from xdsl_hoopl.semantics import CompileError

SAME = {
    **{of: of for of in ("i1", "i7", "i8", "ui8", "si16", "i32", "i128", "index", "f16", "f32", "f64")},
    "dense": "memref<?x3xf32>",
    "rows": "memref<?x?xf32, strided<[?, 1], offset: ?>>",
    "fixed": "memref<3xf32, strided<[2], offset: 7>>",
    "any": "memref<?xf32, strided<[?], offset: ?>>",
    "unranked": "memref<*xf32>",
    "cell": "memref<index>",
    "flags": "memref<?xi1>",
    "bytes": "memref<?xi8>",
    "pointer": "!llvm.ptr",
    "pair": "!llvm.struct<(i32, i32)>",
}
TEXT = "".join(
    f"func.func @{name}(%x: {of}) -> {of} {{ func.return %x : {of} }}\n" for name, of in SAME.items()
)
TEXT += """
"memref.global"() <{sym_name = "state", sym_visibility = "private", type = memref<2xi32>,
  initial_value = dense<7> : tensor<2xi32>}> : () -> ()
"memref.global"() <{sym_name = "table", sym_visibility = "private", type = memref<2xi32>,
  initial_value = dense<[1, 2]> : tensor<2xi32>, constant}> : () -> ()
func.func @globals() -> (memref<2xi32>, memref<2xi32>) {
  %state = memref.get_global @state : memref<2xi32>  %table = memref.get_global @table : memref<2xi32>
  func.return %state, %table : memref<2xi32>, memref<2xi32> }
func.func @nothing() { func.return }
func.func @"swap two"(%a: i1, %b: f64) -> (f64, i1) { func.return %b, %a : f64, i1 }
func.func @fresh(%n: index) -> (memref<?xi32>, memref<1xi32, strided<[1], offset: 1>>) {
  %new = memref.alloc(%n) : memref<?xi32>
  %second = memref.subview %new[1][1][1] : memref<?xi32> to memref<1xi32, strided<[1], offset: 1>>
  func.return %new, %second : memref<?xi32>, memref<1xi32, strided<[1], offset: 1>> }
func.func private @pass(%m: memref<f32>) -> memref<f32> { func.return %m : memref<f32> }
func.func @move(%from: memref<f32>, %to: memref<f32>, %or: memref<f32>, %first: i1) {
  %source = func.call @pass(%from) : (memref<f32>) -> memref<f32>
  %chosen = scf.if %first -> (memref<f32>) { scf.yield %to : memref<f32> } else { scf.yield %or
    : memref<f32> }
  %x = memref.load %source[] : memref<f32>
  func.call @set(%chosen, %x) : (memref<f32>, f32) -> ()
  func.return }
func.func @set(%m: memref<f32>, %x: f32) { memref.store %x, %m[] : memref<f32>  func.return }
func.func @release(%m: memref<?xf32>) { memref.dealloc %m : memref<?xf32>  func.return }
func.func @check(%holds: i1, %x: i64) -> i64 { cf.assert %holds, "50%s \\"sure\\""  func.return %x : i64 }
"""


@pytest.fixture(scope="module")
def f():
    return jit(TEXT)


def floats(*shape):
    return np.arange(math.prod(shape), dtype=np.float32).reshape(shape)


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("i1", True, True),
        ("i1", np.False_, False),
        ("i1", 1, True),
        ("i7", -64, -64),
        ("i7", 127, -1),
        ("i8", 255, -1),
        ("ui8", 255, 255),
        ("si16", -5, -5),
        ("i32", np.int64(-3), -3),
        ("i128", -(2**100), -(2**100)),
        ("index", 2**64 - 1, -1),
        ("f16", 0.1, float(np.float16(0.1))),
        ("f32", 0.1, float(np.float32(0.1))),
        ("f32", -1e300, -math.inf),
        ("f64", 3, 3.0),
        ("f64", np.float32(-0.0), -0.0),
    ],
)
def test_numbers(f, name, given, expected):
    assert repr(f[name](given)) == repr(expected)


def test_no_result_and_several(f):
    assert f.nothing() is None
    assert f["swap two"](True, 2.5) == (2.5, True)


@pytest.mark.parametrize(
    ("name", "arguments", "error", "cause"),
    [
        ("i32", [], TypeError, "@i32 takes 1 argument, not 0"),
        ("i1", [], TypeError, "takes 1 argument, not 0"),
        ("nothing", [1], TypeError, "takes 0 arguments, not 1"),
        ("i32", [1.0], TypeError, "argument 1 of @i32, of type i32: expected an integer, not float"),
        ("i32", [floats(2)], TypeError, "expected an integer, not ndarray"),
        ("swap two", [True, "1"], TypeError, "argument 2 .* expected a real number, not str"),
        ("f64", [1j], TypeError, "not complex"),
        ("f64", [np.complex64(1j)], TypeError, "not complex64"),
        ("f64", [floats(1)], TypeError, "not ndarray"),
        ("f64", [10**400], OverflowError, "too large"),
        ("i1", [None], TypeError, "expected a bool"),
        ("i1", [2], OverflowError, "neither 0 nor 1"),
        ("i8", [256], OverflowError, "256 is not between -128 and 255"),
        ("i7", [-65], OverflowError, "between -64 and 127"),
        ("ui8", [-1], OverflowError, "between 0 and 255"),
        ("si16", [2**15], OverflowError, "32767"),
        ("dense", [[[1, 2, 3]]], TypeError, "expected a NumPy array, not list"),
        ("dense", [np.zeros((2, 3))], TypeError, "dtype float32, not float64"),
        ("flags", [np.zeros(2, np.int8)], TypeError, "dtype bool"),
        ("dense", [floats(2, 3).astype(floats(1).dtype.newbyteorder())], TypeError, "byte order"),
        ("dense", [floats(3)], ValueError, "rank 2, not 1"),
        ("dense", [floats(3, 2)], ValueError, r"shape \(3, 2\) does not have the size 3 on axis 1"),
        ("dense", [floats(3, 3).T], ValueError, "not C-contiguous"),
        ("dense", [floats(3, 4)[:, :3]], ValueError, "not C-contiguous"),
        ("rows", [floats(3, 4)[:, ::2]], ValueError, "stride 2 on axis 1, and not 1"),
        ("any", [np.zeros(9, np.uint8)[1:].view(np.float32)], ValueError, "not aligned"),
        ("set", [read_only(floats()), 1], ValueError, "read-only"),
        ("move", [floats(), floats(), read_only(floats()), True], ValueError, "argument 3 .* read-only"),
    ],
)
def test_bad_arguments(f, name, arguments, error, cause):
    with pytest.raises(error, match=cause):
        f[name](*arguments)


@pytest.mark.parametrize(
    ("name", "array"),
    [
        ("dense", floats(2, 3)),
        ("dense", floats(4, 5)[2:3, 1:4]),
        ("dense", floats(0, 3)),
        ("rows", floats(4, 5)[::-2, 1:]),
        ("fixed", floats(6)[::2]),
        ("any", floats(7)[::-3]),
        ("any", np.broadcast_to(floats(), 4)),
        ("unranked", floats(2, 3, 4).T),
        ("unranked", floats()),
        ("cell", np.array(5)),
        ("flags", np.array([True, False])),
        ("bytes", np.frombuffer(b"abc", np.int8)),
    ],
)
def test_an_array_comes_back_as_the_same_memory(f, name, array):
    result = f[name](array)
    np.testing.assert_array_equal(result, array, strict=True)
    assert result.flags.writeable == array.flags.writeable
    assert not array.size or result.ctypes.data == array.ctypes.data


def test_a_function_reads_a_read_only_array_and_writes_another(f):
    to, other = floats(), floats()
    f.move(read_only(np.array(4, np.float32)), to, other, False)
    assert (to, other) == (0, 4)


def test_a_dealloc_leaves_an_argument_alone(f):
    f.release(array := floats(100))
    assert np.array_equal(array, floats(100))


def test_a_view_keeps_its_argument_alive(f):
    array = np.ones(5, np.float32)
    watch, view = weakref.ref(array), f.any(array[::-1])[1:]
    del array
    assert watch() is not None
    del view
    assert watch() is None


def test_an_allocation_is_freed_once_after_its_last_view(f, monkeypatch):
    freed, free = [], arrays.free
    monkeypatch.setattr(arrays, "free", lambda address: (freed.append(address), free(address)))
    whole, second = f.fresh(3)
    whole[:], address = [4, 5, 6], whole.ctypes.data
    del whole
    assert (second[0], freed) == (5, [])
    del second
    assert freed == [address]


def test_functions_and_globals_outlive_the_module():
    module = parse(TEXT)
    text, functions = str(module), jit(module, level=0)
    assert str(module) == text
    same, (state, table), watch = jit(module, level=0).i32, functions.globals(), weakref.ref(functions)
    state[0] = 9
    assert functions.globals()[0].tolist() == [9, 7]
    del module, functions
    gc.collect()
    assert watch() is None
    assert (same(3), state.tolist(), table.tolist(), table.flags.writeable) == (3, [9, 7], [1, 2], False)


def test_a_failed_check_raises(f):
    def attempt(number):
        try:
            return f.check(number % 3 != 0, number)
        except ProgramFailure as failure:
            return str(failure)

    with ThreadPoolExecutor(4) as threads:
        assert [*threads.map(attempt, range(999))] == [
            n if n % 3 else 'assertion failed: 50%s "sure"' for n in range(999)
        ]
    procedures = jit(parse_proc("over(a, b) { L: ret (a / b) } at(a) { L: ret (m[a]) }"))
    with pytest.raises(ProgramFailure, match=r"^division by zero$"):
        procedures.over(1, 0)
    with pytest.raises(ProgramFailure, match="address -4 is outside the memory"):
        procedures.at(-4)
    assert procedures.over(7, 2) == 3


def test_a_pointer_is_an_address(f):
    assert [f.pointer(address) for address in (0, 2**47 - 8)] == [0, 2**47 - 8]


def test_what_cannot_be_called_says_why(f):
    for name, cause in (
        ("absent", "no function @absent"),
        ("pass", "private"),
        ("pair", "is not a number or an array"),
    ):
        assert name not in f
        with pytest.raises(AttributeError, match=cause):
            getattr(f, name)
        with pytest.raises(KeyError, match=cause):
            f[name]


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        (["func.func @f( {"], CompileError, "<text>:1:15"),
        (
            ['func.func @f() {\n "test.op"() : () -> ()\n func.return }'],
            CompileError,
            "2:2: cannot lower 'test.op'",
        ),
        (
            ["func.func private @no() func.func @f() { func.call @no() : () -> () func.return }"],
            CompileError,
            "'no'",
        ),
        (["", 4], ValueError, "level"),
        (["", 0, ["no-such-library.so"]], CompileError, "cannot load"),
        ([b""], TypeError, "not bytes"),
    ],
)
def test_bad_modules(arguments, error, cause):
    with pytest.raises(error, match=cause):
        jit(*arguments)


@pytest.mark.skipif(not shutil.which("cc"), reason="no cc")
def test_each_module_calls_its_own_libraries(tmp_path, capfd):
    text = """func.func private @printI64(i64)  func.func private @printComma()
      func.func @f(%n: i64) { func.call @printI64(%n) : (i64) -> ()  func.call @printComma() : () -> ()
      func.return }"""
    for name in "ab":
        source = f'#include <stdio.h>\nvoid printI64(long n) {{ printf("{name}%ld", n); }}'
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / name], input=source.encode(), check=True
        )
    for libraries in ([tmp_path / "a"], [tmp_path / "b"], []):
        jit(text, shared_libs=libraries).f(1)
    assert capfd.readouterr().out == "a1, b1, 1, "


def test_output_on_a_pipe_is_in_order_and_numpy_waits():
    script = """if True:
        import sys
        from xdsl_hoopl.backends.jit import jit
        f = jit('''func.func private @printI64(i64)
          func.func @f(%n: i64) { func.call @printI64(%n) : (i64) -> () func.return }''').f
        print(1, end=""), f(2), print(3, end="", flush=True), f(4), print("numpy" in sys.modules)"""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == "1234False\n"
    )


def test_the_example_in_the_manual():
    names = {}
    exec(re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs" / "running.md").read_text())[1], names)
    assert names["grid"].tolist() == [[0, 10, 2], [3, 40, 5]]
