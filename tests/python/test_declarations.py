"""The package's idea of the C interface against a C compiler's."""

import ctypes
import os
import re
import subprocess

import declare
import pytest
from fruitmetrics import _declarations, _native, errors
from fruitmetrics._declarations import ENUMS, FUNCTIONS, STRUCTS

# How a value is passed and read: its size, and whether it is a pointer, a float or has a sign.
KIND = """
#define IS_POINTER(x) (__builtin_classify_type(x) == __builtin_classify_type((void *)0))
#define KIND(x) _Generic((x), float: 'f', double: 'f', _Bool: 'b', int: 's', long: 's', \\
    long long: 's', default: IS_POINTER(x) ? 'p' : 'u')
"""


def kind_of(ctype):
    if issubclass(ctype, (ctypes.Array, ctypes._Pointer)):
        return "p"
    code = getattr(ctype, "_type_", "struct")
    kinds = {"f": "f", "d": "f", "?": "b", "i": "s", "l": "s", "q": "s", "P": "p", "z": "p"}
    return kinds.get(code, "u")


def struct_facts(name):
    struct = getattr(_native.c, name)
    yield f"sizeof({name}) == {ctypes.sizeof(struct)}"
    for field, ctype in struct._fields_:
        member = f"(({name} *)0)->{field}"
        yield f"offsetof({name}, {field}) == {getattr(struct, field).offset}"
        yield f"sizeof({member}) == {ctypes.sizeof(ctype)}"
        if issubclass(ctype, ctypes.Array) and ctype._type_ is not ctypes.c_char:
            member, ctype = f"{member}[0]", ctype._type_
        yield f"KIND({member}) == '{kind_of(ctype)}'"


def compile_c(root, source, *flags):
    command = [os.environ.get("CC", "cc"), "-std=c11", f"-I{root}/include", *flags, "-xc", "-"]
    includes = "".join(f'#include "{path}"\n' for path in declare.HEADERS.glob("*.h"))
    done = subprocess.run(command, input=includes + source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_tables_are_those_of_todays_headers():
    with open(_declarations.__file__) as written:
        assert written.read() == declare.declarations(), "run `make python-declarations`"


def test_every_struct_and_enum_is_laid_out_as_in_c(root):
    facts = [fact for name in STRUCTS for fact in struct_facts(name)]
    facts += [f"sizeof({name}) == {ctypes.sizeof(ctypes.c_uint)}" for name in ENUMS]
    facts += [one.replace("=", " == ") for members in ENUMS.values() for one in members.split()]
    facts.append(f"FM_NONE == {_native.NONE}")
    assert len(facts) > 1000
    source = "".join(f'_Static_assert({fact}, "");\n' for fact in facts)
    compile_c(root, KIND + source, "-fsyntax-only")


def test_no_struct_or_field_is_missing(root):
    """A field that hides in padding changes no size or offset."""
    bodies = re.findall(r"struct (fm_\w+)\s*\{([^}]*)\}", compile_c(root, "", "-E", "-P"))
    declared = {name: len(re.findall("[,;]", body)) for name, body in bodies}
    assert declared == {name: len(_native.fields_of(name)) for name in STRUCTS}


def test_every_function_has_the_type_of_its_declaration(root):
    def in_c(spelled):
        return re.sub(r"^text", "char*", spelled)

    checks = ""
    for name, types in FUNCTIONS.items():
        result, *parameters = map(in_c, types.split())
        pointer = f"{result} (*)({', '.join(parameters) or 'void'})"
        checks += f'_Static_assert(_Generic(&{name}, {pointer}: 1, default: 0), "{name}");\n'
        assert len(getattr(_native.c, name).argtypes) == len(parameters)
    compile_c(root, checks, "-fsyntax-only", "-Dconst=")


def test_every_exported_function_is_declared(build):
    library = build / "lib" / "libfruitmetrics.so"
    if not library.exists():
        pytest.skip("the library is not an ELF file")
    listed = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    assert set(re.findall(r" T (fm_\w+)", listed)) == set(FUNCTIONS)


def test_each_status_has_its_exception():
    words = _native.words_of
    statuses = dict(one.split("=") for one in ENUMS["fm_status"].split())
    kinds = {name: type(errors.error_of(int(value), "", "", 0)) for name, value in statuses.items()}
    assert kinds == {
        "FM_OK": errors.Error,
        "FM_ERROR_ARGUMENT": errors.ArgumentError,
        "FM_ERROR_INPUT": errors.InputError,
        "FM_ERROR_IO": errors.FileError,
        "FM_ERROR_MEMORY": errors.OutOfMemoryError,
        "FM_ERROR_LIMIT": errors.LimitError,
        "FM_ERROR_UNAVAILABLE": errors.UnavailableError,
        "FM_ERROR_DEVICE": errors.DeviceError,
        "FM_CANCELLED": errors.Error,
    }
    assert words("fm_match_kind") == {"box": 0, "mask": 1, "center": 2}


NOT_USED = {
    "fm_context_cpu_level": "`cpu=` sets the level, and every level gives the same bits",
    "fm_context_limit": "the limits are keywords, whose defaults the docs give",
    "fm_heatmap_of": "fm_heatmap_of_array() views any array",
    "fm_maps_render": "save_heatmaps() gives the number, which is all that it prints",
    "fm_peaks_render": "save_peaks() writes the same text, and the dataset has the columns",
    "fm_result_render": "fm_report_render() gives the same text, under the model's name",
}


def test_every_function_is_reachable_or_has_a_reason(root):
    sources = (root / "bindings" / "python" / "fruitmetrics").glob("*.py")
    text = "".join(path.read_text() for path in sources if path.name != "_declarations.py")
    used = set(re.findall(r'(?:c\.|")(fm_\w+)', text))
    used |= {f"{struct}_init" for struct in used & set(STRUCTS)}
    assert set(FUNCTIONS) - used == set(NOT_USED)
