"""What a function says of null pointers, and what those of the C library do."""

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import ArrayAttr, StringAttr
from xdsl.ir import Operation, SSAValue

from .. import semantics as sem


class Contract(NamedTuple):
    may_give_null: bool = False
    needs: frozenset[int] = frozenset()
    """The parameters that must not be null, since it does not return without dereferencing them."""
    may_return: bool = True
    checks: frozenset[int] = frozenset()
    """The parameters that are not null if it returns."""


NOTHING_KNOWN = Contract()

_MAY_GIVE_NULL = """aligned_alloc bsearch calloc fdopen fgets fopen fopen64 freopen getenv gmtime localtime
    malloc memchr opendir popen readdir realloc reallocarray realpath strchr strdup strndup strpbrk strrchr
    strstr strtok tmpfile"""
_NEEDS = {
    (0,): """atof atoi atol atoll closedir fclose feof ferror fgetc fscanf fseek ftell getc getenv printf puts
        readdir rewind strchr strdup strlen strrchr strtod strtol strtoll strtoul strtoull""",
    (
        0,
        1,
    ): """fopen fopen64 fprintf fputs memcmp memcpy memmove sprintf strcasecmp strcat strcmp strcpy strcspn
        strncasecmp strncat strncmp strncpy strpbrk strspn strstr""",
    (2,): "snprintf",
    (1,): "fputc putc strtok",
    (0, 2): "fgets",
    (0, 3): "fread fwrite",
}
_LIBC_NEEDS = {name: frozenset(indices) for indices, names in _NEEDS.items() for name in names.split()}


def join_contracts(a: Contract, b: Contract) -> Contract:
    if not (a.may_return and b.may_return):
        return a if a.may_return else b
    return Contract(a.may_give_null or b.may_give_null, a.needs & b.needs, True, a.checks & b.checks)


def contract_of_declaration(function: Operation) -> Contract:
    model = sem.function_model(function)
    name = model.name(function)
    needs = _LIBC_NEEDS.get(name, frozenset[int]()).union(model.nonnull_parameters(function))
    return Contract(name in _MAY_GIVE_NULL.split(), needs)


def copied_arguments(call: Operation) -> list[int]:
    """The indices of those whose pointee the call itself copies."""
    lists = call.attributes.get("arg_attrs")
    return (
        [index for index, each in enumerate(lists) if "llvm.byval" in each.data]
        if isinstance(lists, ArrayAttr)
        else []
    )


def nonnull_operands(op: Operation) -> Sequence[SSAValue]:
    """The pointers that an atomic update or one of LLVM's intrinsics on memory goes through."""
    intrinsic = op.properties.get("intrin")
    name = intrinsic.data.split(".")[1] if isinstance(intrinsic, StringAttr) else op.name.rpartition(".")[2]
    return op.operands[: {"memcpy": 2, "memmove": 2, "memset": 1, "atomicrmw": 1, "cmpxchg": 1}.get(name, 0)]
