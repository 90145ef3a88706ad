"""Has the C++ compiler hold the package's structs, constants and prototypes against the headers."""

import ctypes
import re
import subprocess
from pathlib import Path

from synpack import _c

INCLUDE = Path(__file__).parents[2] / "include"
PRELUDE = """
#include <synpack/synpack.h>
#include <tuple>
#include <type_traits>
template <class R, class... P> std::tuple<R *, P *...> signature_of(R (*)(P...));
template <class T> using bare = typename std::remove_const<T>::type;
"""
SCALARS = {"?": "bool", "c": "char", "b": "int8_t", "B": "uint8_t", "h": "int16_t", "H": "uint16_t"}
SCALARS |= {"i": "int32_t", "I": "uint32_t", "l": "int64_t", "L": "uint64_t", "f": "float", "d": "double"}


def pointee(of):
    return f"std::remove_pointer_t<{of}>"


def conditions(kind, of):
    """What must hold of the C type `of`, if ctypes has it as `kind`."""
    if kind is None:
        yield f"std::is_void_v<{of}>"
    elif issubclass(kind, ctypes.Structure):
        yield f"std::is_same_v<bare<{of}>, {kind.__name__}>"
    elif issubclass(kind, ctypes.Array):
        yield f"std::extent_v<{of}> == {kind._length_}"
        yield from conditions(kind._type_, f"std::remove_extent_t<{of}>")
    elif issubclass(kind, ctypes._CFuncPtr):
        yield from signature_conditions(kind._restype_, kind._argtypes_, of)
    elif issubclass(kind, ctypes._Pointer):
        yield f"std::is_pointer_v<{of}>"
        yield from conditions(kind._type_, pointee(of))
    elif kind is ctypes.c_char_p:
        yield f"std::is_same_v<bare<{of}>, const char *>"
    elif issubclass(kind, ctypes.c_void_p):
        yield f"std::is_pointer_v<{of}>"
        if kind is not ctypes.c_void_p:
            yield f"std::is_const_v<{pointee(of)}> == {int(kind is _c.shared)}"
    else:
        is_enum = f"std::is_enum_v<{of}> && sizeof({of}) == 4" if kind is ctypes.c_int else "false"
        yield f"std::is_same_v<bare<{of}>, {SCALARS[kind._type_]}> || ({is_enum})"


def signature_conditions(result, parameters, of):
    signature = f"decltype(signature_of(({of}) nullptr))"
    yield f"std::tuple_size_v<{signature}> == {len(parameters) + 1}"
    for index, kind in enumerate([result, *parameters]):
        yield from conditions(kind, pointee(f"std::tuple_element_t<{index}, {signature}>"))


def all_conditions():
    for name, value in _c.CONSTANTS.items():
        yield f"{name} == {value}"
    for struct in vars(_c).values():
        if isinstance(struct, type) and hasattr(struct, "_fields_"):
            yield f"sizeof({struct.__name__}) == {ctypes.sizeof(struct)}"
            for field, kind in struct._fields_:
                yield f"offsetof({struct.__name__}, {field}) == {getattr(struct, field).offset}"
                yield from conditions(kind, f"decltype({struct.__name__}::{field})")
    for name, (result, *parameters) in _c.PROTOTYPES.items():
        yield from signature_conditions(result, parameters, f"decltype(&{name})")


def compiles(claims):
    source = PRELUDE + "".join(f"static_assert({claim});\n" for claim in claims)
    words = ["c++", "-xc++", "-std=c++17", "-fsyntax-only", "-I", INCLUDE, "-"]
    return subprocess.run(words, input=source, text=True).returncode == 0


def test_binding_agrees_with_the_headers():
    assert compiles(all_conditions())


def test_a_wrong_prototype_is_noticed():
    assert compiles(signature_conditions(ctypes.c_uint32, [_c.shared], "decltype(&spk_run_steps)"))
    assert not compiles(signature_conditions(ctypes.c_uint64, [_c.shared], "decltype(&spk_run_steps)"))


def test_every_bound_function_is_used():
    modules = [path for path in Path(_c.__file__).parent.glob("*.py") if path.name != "_c.py"]
    used = {name for path in modules for name in re.findall(r"spk_\w+", path.read_text())}
    assert set(_c.PROTOTYPES) <= used
