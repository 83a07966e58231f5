"""LLVM text to machine code for the host CPU, through llvmlite."""

# pyright: basic

import ctypes
import os
import re
from collections.abc import Iterable
from functools import cache

from llvmlite import binding

from ..semantics import CompileError
from .llvm_values import symbol


class UnknownSymbol(CompileError):
    def __init__(self, name: str):
        super().__init__(f"the external symbol '{name}' is not in libc, libm or any library that is loaded")
        self.name = name


@cache
def _initialise() -> None:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    # LLVM calls the first for `frem` and the second for 128-bit division. macOS has both built in.
    for library in ("libm.so.6", "libgcc_s.so.1") if os.uname().sysname == "Linux" else ():
        load_library(library)


def load_library(path: str) -> None:
    """Let compiled programs call into a shared library."""
    try:
        ctypes.CDLL(os.path.abspath(path) if os.path.exists(path) else path, mode=ctypes.RTLD_GLOBAL)
    except OSError as error:
        raise CompileError(f"cannot load a shared library: {error}") from None


def _parse(text: str) -> binding.ModuleRef:
    try:
        module = binding.parse_assembly(text, binding.create_context())
        module.verify()  # LLVM aborts the process on IR that is invalid.
    except RuntimeError as error:
        raise CompileError(f"LLVM rejects the lowered program: {' '.join(str(error).split())}") from None
    return module


def _compile(module: binding.ModuleRef, level: int) -> bytes:
    _initialise()
    # A machine and a pass manager each serve one module only.
    machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
        cpu=binding.get_host_cpu_name(),
        features=binding.get_host_cpu_features().flatten(),
        opt=level,
        reloc="pic",
        codemodel="small",
    )
    module.triple, module.data_layout = binding.get_process_triple(), str(machine.target_data)
    if level:
        options = binding.create_pipeline_tuning_options(speed_level=level)
        options.slp_vectorization = level > 1
        builder = binding.create_pass_builder(machine, options)
        builder.getModulePassManager().run(module, builder)
    return machine.emit_object(module)


def compile_object(text: str, level: int = 3) -> bytes:
    """An object file. `level` is LLVM's own optimization level, from 0 to 3."""
    return _compile(_parse(text), level)


def _check_symbols(text: str, module: binding.ModuleRef) -> None:
    """The linker would report a missing symbol without its name."""
    _initialise()
    process = ctypes.CDLL(None)
    for value in (*module.functions, *module.global_variables):
        name = value.name
        if (
            value.is_declaration
            and not name.startswith("llvm.")
            and value.linkage != binding.Linkage.external_weak
        ):
            try:
                process[name]
            except AttributeError:
                # Its declaration is one mention, and one that nothing uses is harmless.
                if len(re.findall(re.escape(symbol(name)) + r"(?![\w$.])", text)) > 1:
                    raise UnknownSymbol(name) from None


class Library:
    """Code that is linked into this process, and stays there as long as this object lives."""

    def __init__(self, text: str, exports: Iterable[str], level: int = 3):
        module = _parse(text)
        _check_symbols(text, module)
        builder = binding.JITLibraryBuilder().add_object_img(_compile(module, level)).add_current_process()
        for name in exports:
            builder.export_symbol(name)
        self._engine = binding.create_lljit_compiler(use_jit_link=True, suppress_errors=True)
        try:
            self._tracker = builder.link(self._engine, "program")
        except RuntimeError as error:
            raise CompileError(f"cannot link the program: {error}") from None

    def address(self, name: str) -> int:
        return self._tracker[name]
