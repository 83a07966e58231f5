"""LLVM text to machine code for the host CPU, through llvmlite."""

# pyright: basic

import ctypes
import os
import re
from collections.abc import Iterable
from functools import cache

from llvmlite import binding

from ..semantics import CompileError
from ..semantics.isolation import in_llvm
from .llvm_values import symbol
from .process import LIBC
from .runner_utils import UTILITIES


class UnknownSymbol(CompileError):
    def __init__(self, name: str):
        message = f"the external symbol '{name}' is not in libc, libm or any library that is loaded"
        if name in UTILITIES:
            message += f", and the built-in one has the LLVM type {UTILITIES[name][0].signature}"
        super().__init__(message)
        self.name = name


@cache
def _initialise() -> None:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    binding.initialize_native_asmparser()
    # LLVM calls the first for `frem` and the second for 128-bit division. macOS has both built in.
    for library in ("libm.so.6", "libgcc_s.so.1") if os.uname().sysname == "Linux" else ():
        _load(library)


def _load(path: str) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(os.path.abspath(path) if os.path.exists(path) else path, mode=ctypes.RTLD_GLOBAL)
    except OSError as error:
        raise CompileError(f"cannot load a shared library: {error}") from None


def _address_in(library: ctypes.CDLL, name: str) -> int | None:
    try:
        return ctypes.cast(library[name], ctypes.c_void_p).value
    except AttributeError:
        return None


class SharedLibraries:
    """Those that a program calls. They come first, in order, and then all else that the process has."""

    def __init__(self, paths: Iterable[str | os.PathLike[str]] = ()):
        several = [paths] if isinstance(paths, str | os.PathLike) else paths
        self._libraries = [_load(os.fspath(path)) for path in several]

    def address(self, name: str) -> int | None:
        return next(filter(None, (_address_in(library, name) for library in self._libraries)), None)

    def defines(self, name: str) -> bool:
        return self.address(name) is not None


def _parse(text: str) -> binding.ModuleRef:
    try:
        module = binding.parse_assembly(text, binding.create_context())
        module.verify()  # LLVM aborts the process on IR that is invalid.
    except RuntimeError as error:
        raise CompileError(f"LLVM rejects the lowered program: {' '.join(str(error).split())}") from None
    return module


def _compile(module: binding.ModuleRef, level: int) -> bytes:
    if level not in range(4):
        raise ValueError(f"the level must be 0, 1, 2 or 3, not {level!r}")
    _initialise()
    wanted, host = (triple.partition("-")[0] for triple in (module.triple, binding.get_process_triple()))
    if wanted and wanted != host:
        raise CompileError(f"the module is for {wanted}, and this machine is {host}")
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
    module = _parse(text)
    for function in module.functions:
        # C's start-up code would take whatever such a `main` leaves in a register for the exit status.
        if (
            function.name == "main"
            and not function.is_declaration
            and str(function.global_value_type) == "void ()"
        ):
            function.name, function.linkage = "hoopl.main", "internal"
            module = _parse(f"{module}define i32 @main() {{ call void @hoopl.main() ret i32 0 }}")
            break
    return in_llvm(lambda: _compile(module, level))


def _imports(text: str, module: binding.ModuleRef, libraries: SharedLibraries) -> dict[str, int]:
    """What the libraries give. The linker would report a missing symbol without its name."""
    _initialise()
    imports: dict[str, int] = {}
    for value in (*module.functions, *module.global_variables):
        name = value.name
        if not value.is_declaration or name.startswith("llvm."):
            continue
        if address := libraries.address(name):
            imports[name] = address
        elif value.linkage != binding.Linkage.external_weak and not _address_in(LIBC, name):
            # Its declaration is one mention, and one that nothing uses is harmless.
            mentions = re.findall(re.escape(symbol(name)) + r"(?![\w$.])", text)
            if len(mentions) > 1:
                raise UnknownSymbol(name)
    return imports


class Library:
    """Code that is linked into this process, and stays there as long as this object lives."""

    def __init__(self, text: str, exports: Iterable[str], level: int, libraries: SharedLibraries):
        module = _parse(text)
        imports = _imports(text, module, libraries)
        builder = (
            binding.JITLibraryBuilder()
            .add_object_img(in_llvm(lambda: _compile(module, level)))
            .add_current_process()
        )
        for name, address in imports.items():
            builder.import_symbol(name, address)
        for name in exports:
            builder.export_symbol(name)
        self._engine = binding.create_lljit_compiler(use_jit_link=True, suppress_errors=True)
        try:
            self._tracker = builder.link(self._engine, "program")
        except RuntimeError as error:
            raise CompileError(f"cannot link the program: {error}") from None

    def address(self, name: str) -> int:
        return self._tracker[name]
