"""Lowers `print`."""

from xdsl.dialects import func
from xdsl.dialects.builtin import i1, i32, i64
from xdsl.ir import Operation

from .streams import Streams
from .values import Value, number

EXTERNALS = {"putchar": ([i32], [i32]), "printI64": ([i64], [])}


def declarations() -> list[Operation]:
    return [func.FuncOp.external(name, *types) for name, types in EXTERNALS.items()]


def print_line(streams: Streams, value: Value) -> None:
    _show(streams, value)
    _text(streams, "\n")


def _text(streams: Streams, text: str) -> None:
    for character in text:
        streams.code.call("putchar", [streams.code.constant(ord(character), i32)], [i32])


def _show(streams: Streams, value: Value) -> None:
    code = streams.code
    if value.type == i64:
        code.call("printI64", [number(value)])
        return
    done = code.new_block()

    def then(text: str) -> None:
        _text(streams, text)
        code.goto(done)

    if value.type == i1:
        code.branch(number(value), code.aside(lambda: then("True")), code.aside(lambda: then("False")))
    else:
        # What comes before the next item. So the loop has no test of its own.
        mark = code.holding("mark", bracket := code.constant(ord("["), i32))

        def item(each: Value) -> None:
            code.call("putchar", [code.get(mark)], [i32])
            code.set(mark, code.constant(ord(","), i32))
            _show(streams, each)

        streams.each(value, item)
        code.branch(
            code.compare("eq", code.get(mark), bracket),
            code.aside(lambda: then("[]")),
            code.aside(lambda: then("]")),
        )
    code.block = done
