"""Random chains of memref views, each beside the NumPy view that it should equal."""

from math import prod
from typing import NamedTuple

import numpy as np


class Case(NamedTuple):
    text: str
    """A function of an array and some numbers, which returns the view and a copy of it."""
    argument: np.ndarray
    numbers: list[int]
    view: np.ndarray


def listed(items):
    return f"[{', '.join(map(str, items))}]"


def strided(shape, strides=None, offset="?"):
    dimensions = "".join(f"{size}x" for size in shape)
    return f"memref<{dimensions}i32, strided<{listed(strides or '?' * len(shape))}, offset: {offset}>>"


class Chain:
    """Each step makes `%v` a view of what it was, with each number a constant or an argument at random."""

    def __init__(self, rng):
        self.rng, self.lines, self.numbers = rng, [], []
        shape = [rng.choice([1, 2, 3, 4, 6]) for _ in range(rng.randint(1, 4))]
        self.argument = self.view = np.arange(prod(shape), dtype=np.int32).reshape(shape)
        self.shape = [rng.choice([size, "?"]) for size in shape]
        self.first_type = self.type = f"memref<{''.join(f'{size}x' for size in self.shape)}i32>"

    @property
    def value(self):
        return f"%v{len(self.lines)}"

    def number(self, value):
        if self.rng.random() < 0.5:
            return value
        self.numbers.append(value)
        return f"%n{len(self.numbers) - 1}"

    def add(self, template, view, sizes, of=None):
        self.shape = [size if isinstance(size, int) else "?" for size in sizes]
        of = of or strided(self.shape)
        self.lines.append(
            f"%v{len(self.lines) + 1} = " + template.format(v=self.value, old=self.type, new=of)
        )
        self.view, self.type = view, of

    def subview(self):
        rng, slices, offsets, sizes, steps, kept = self.rng, [], [], [], [], []
        for length in self.view.shape:
            start, step = rng.randrange(length), rng.choice([1, 1, 2, -1])
            size = len(range(length)[start::step][: rng.randint(1, 6)])
            offsets.append(self.number(start))
            sizes.append(self.number(size))
            steps.append(self.number(step))
            is_dropped = sizes[-1] == 1 and rng.random() < 0.5
            stop = start + step * size
            slices.append(start if is_dropped else slice(start, stop if stop >= 0 else None, step))
            kept += [] if is_dropped else [sizes[-1]]
        window = "".join(map(listed, (offsets, sizes, steps)))
        self.add(f"memref.subview {{v}}{window} : {{old}} to {{new}}", self.view[(*slices, ...)], kept)

    def expand(self):
        groups, shape = [], []
        for length in self.view.shape:
            factor = self.rng.choice([each for each in range(1, 7) if length % each == 0])
            parts = [factor, length // factor] if self.rng.random() < 0.5 and len(shape) < 4 else [length]
            groups.append(list(range(len(shape), len(shape) + len(parts))))
            shape += parts
        sizes = [*map(self.number, shape)] if shape else [1]
        template = f"memref.expand_shape {{v}} {groups} output_shape {listed(sizes)} : {{old}} into {{new}}"
        self.add(template, self.view.reshape(shape or [1]), sizes)

    def collapse(self):
        if self.view.ndim < 2:
            return
        at, old = self.rng.randrange(self.view.ndim - 1), self.view.shape
        view = self.view.reshape([*old[:at], old[at] * old[at + 1], *old[at + 2 :]])
        if np.shares_memory(view, self.view):
            groups = [[axis] for axis in range(self.view.ndim)]
            groups[at : at + 2] = [[at, at + 1]]
            sizes = [
                "?" if "?" in (parts := [self.shape[axis] for axis in group]) else prod(parts)
                for group in groups
            ]
            self.add(f"memref.collapse_shape {{v}} {groups} : {{old}} into {{new}}", view, sizes)

    def offset(self):
        return (self.view.ctypes.data - self.argument.ctypes.data) // 4

    def transpose(self):
        view = self.view.T
        sizes, strides = [*map(self.number, view.shape)], [self.number(step // 4) for step in view.strides]
        window = f"offset: [{self.number(self.offset())}], sizes: {listed(sizes)}, strides: {listed(strides)}"
        self.add(f"memref.reinterpret_cast {{v}} to {window} : {{old}} to {{new}}", view, sizes)

    def cast(self):
        """By way of an unranked memref, to a type that fixes some of the numbers."""
        template, choose = (
            '"memref.cast"({v}) : ({old}) -> {new}',
            lambda value: self.rng.choice([value, "?"]),
        )
        self.add(template, self.view, [], "memref<*xi32>")
        sizes = [*map(choose, self.view.shape)]
        strides = [choose(step // 4 or "?") for step in self.view.strides]
        self.add(template, self.view, sizes, strided(sizes, strides, choose(self.offset())))


def random_views(rng, name):
    chain = Chain(rng)
    for _ in range(rng.randint(1, 5)):
        rng.choice(
            [chain.subview, chain.subview, chain.expand, chain.collapse, chain.transpose, chain.cast]
        )()
    parameters = "".join(f", %n{index}: index" for index in range(len(chain.numbers)))
    dynamic = [axis for axis, size in enumerate(chain.shape) if size == "?"]
    sizes = "".join(
        f"%axis{axis} = arith.constant {axis} : index\n"
        f"%size{axis} = memref.dim %passed, %axis{axis} : {chain.type}\n"
        for axis in dynamic
    )
    copy, steps = f"memref<{''.join(f'{size}x' for size in chain.shape)}i32>", "\n".join(chain.lines)
    text = f"""func.func @{name}(%v0: {chain.first_type}{parameters}) -> ({chain.type}, {copy}) {{
        {steps}
        cf.br ^end({chain.value} : {chain.type})
      ^end(%passed: {chain.type}):
        {sizes}
        %copy = memref.alloc({", ".join(f"%size{axis}" for axis in dynamic)}) : {copy}
        "memref.copy"(%passed, %copy) : ({chain.type}, {copy}) -> ()
        func.return %passed, %copy : {chain.type}, {copy}
      }}"""
    return Case(text, chain.argument, chain.numbers, chain.view)
