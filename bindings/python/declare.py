"""Prints fruitmetrics/_declarations.py: what the public headers declare, as tables for ctypes.

`make python-declarations` runs it. The tests compare its tables with a C compiler's layouts.
"""

from __future__ import annotations

import re
from pathlib import Path

HEADERS = Path(__file__).resolve().parents[2] / "include" / "fruitmetrics"
PREAMBLE = '''"""The C interface, as `make python-declarations` read it. Do not edit."""

# ruff: noqa: E501
# fmt: off'''


def header_text() -> str:
    """All the headers on one line, without comments and directives."""
    text = "".join(path.read_text(encoding="utf-8") for path in sorted(HEADERS.glob("*.h")))
    return " ".join(re.sub(r"(?s:/\*.*?\*/)|(?m:^#.*)", " ", text).split())


def read_enums(text: str) -> dict[str, dict[str, int]]:
    """The members of each enum. Those of the nameless ones are under ""."""
    enums: dict[str, dict[str, int]] = {}
    for name, body in re.findall(r"enum (\w*) ?\{(.*?)\}", text):
        value = -1
        for member, given in re.findall(r"(\w+)(?: = ([^,]+))?", body):
            value = int(given, 0) if given else value + 1
            enums.setdefault(name, {})[member] = value
    return enums


def spell(declared: str) -> str:
    """A type without qualifiers or spaces, in which `const char *` is "text"."""
    return re.sub(r"\b(const|struct)\b| ", "", re.sub(r"const char ?\*", "text ", declared))


def read_fields(body: str, constants: dict[str, int]) -> list[str]:
    fields = []
    for base, declarators in re.findall(r"((?:const |struct )*\w+) ([^;]+);", body):
        for stars, name, size in re.findall(r"((?:\*|const )*)(\w+)(?:\[(\w+)\])?", declarators):
            length = f"[{constants.get(size, size)}]" if size else ""
            fields.append(f"{name}:{spell(f'{base} {stars}')}{length}")
    return fields


def read_functions(text: str) -> dict[str, str]:
    """The type that each returns, and then those of its parameters."""
    functions = {}
    for result, name, listed in re.findall(r"FM_API ([^(;]*?)(\w+)\((.*?)\);", text):
        parameters = [] if listed == "void" else listed.split(",")
        types = [result, *(re.sub(r"\w+$", "", parameter) for parameter in parameters)]
        functions[name] = " ".join(map(spell, types))
    return functions


def table(name: str, rows: dict[str, str]) -> str:
    return f"{name} = {{\n" + "".join(f'    "{key}": "{row}",\n' for key, row in rows.items()) + "}"


def declarations() -> str:
    text = header_text()
    enums = read_enums(text)
    constants = {name: value for members in enums.values() for name, value in members.items()}
    structs = {
        name: " ".join(read_fields(body, constants))
        for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", text)
    }
    members = {
        name: " ".join(f"{member}={value}" for member, value in enum.items())
        for name, enum in enums.items()
        if name
    }
    tables = {"ENUMS": members, "STRUCTS": structs, "FUNCTIONS": read_functions(text)}
    return "\n\n".join([PREAMBLE, *(table(name, rows) for name, rows in tables.items())]) + "\n"


if __name__ == "__main__":
    print(declarations(), end="")
