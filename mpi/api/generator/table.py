"""Reads the function table, whose syntax is in table/README.md."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional, Union

from kinds import KINDS, Kind

FLAGS = {"large", "forms", "anytime", "unlocked", "inline", "variadic", "tool"}
ENTRY = re.compile(r"(?P<name>\w+)\((?P<parameters>[^()]*)\)(?P<flags>[\w ]*)(?:-> (?P<returns>\w+) *)?"
                   r"(?:= (?P<core>\w+)(?:\((?P<constant>\w+::\w+)\))?)?")
PARAMETER = re.compile(r"(?:(?P<direction>out|set|optional|inout|freed) )?(?P<kind>\w+) (?P<name>\w+)"
                       r"(?:\[(?P<length>[^]]*)\])?")


class TableError(Exception):
    pass


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    direction: str = "in"
    # None for a scalar; empty for an array whose length only the core knows.
    length: Optional[str] = None
    # False for what the standard lets an implementation ignore: it is checked, and goes no further.
    reaches_core: bool = True


@dataclass(frozen=True)
class Data:
    """A buffer, a count and a datatype, which reach the core as one value."""

    parts: tuple[Parameter, ...]
    checked: bool


Argument = Union[Parameter, Data]


@dataclass(frozen=True)
class Function:
    name: str
    arguments: tuple[Argument, ...]
    flags: frozenset[str]
    core: str
    constant: str
    returns: str
    large: bool = False

    @property
    def parameters(self) -> list[Parameter]:
        return [part for item in self.arguments for part in (item.parts if isinstance(item, Data) else [item])]


def parse_parameter(text: str) -> Parameter:
    found = PARAMETER.fullmatch(text.strip())
    if not found or found["kind"] not in KINDS:
        raise TableError(f"'{text.strip()}' is not '[out|set|optional|inout|freed] KIND name' with a known kind")
    return Parameter(found["name"], KINDS[found["kind"]], found["direction"] or "in", found["length"])


def parse_arguments(text: str) -> Iterator[Argument]:
    for group, optional, single in re.findall(r"\s*(?:\{([^}]*)\}(\??)|([^,]+))", text):
        if group:
            yield Data(tuple(parse_parameter(part) for part in group.split(",")), checked=not optional)
        else:
            yield parse_parameter(single)


def parse_entry(text: str) -> Function:
    found = ENTRY.fullmatch(text)
    if not found or not FLAGS.issuperset(found["flags"].split()):
        raise TableError("expected 'Name(parameters) flags [-> type] [= function]', with known flags")
    return Function(found["name"], tuple(parse_arguments(found["parameters"])), frozenset(found["flags"].split()),
                    found["core"] or found["name"].lower(), found["constant"] or "", found["returns"] or "")


def collective_forms(function: Function) -> list[Function]:
    request = Parameter("request", KINDS["request"], "out")
    hints = Parameter("info", KINDS["hints"], reaches_core=False)
    return [
        replace(function, constant="Form::blocking"),
        replace(function, name="I" + function.name.lower(), arguments=(*function.arguments, request),
                constant="Form::nonblocking"),
        replace(function, name=function.name + "_init", arguments=(*function.arguments, hints, request),
                constant="Form::persistent"),
    ]


def all_forms(function: Function) -> Iterator[Function]:
    for form in collective_forms(function) if "forms" in function.flags else [function]:
        yield form
        if "large" in form.flags:
            constant = form.constant.replace("Width::normal", "Width::large")
            yield replace(form, name=form.name + "_c", constant=constant, large=True)


def read_chapter(path: Path) -> list[Function]:
    functions: list[Function] = []
    for entry in re.split(r"\n(?=\S)", re.sub(r"#.*", "", path.read_text())):
        text = " ".join(entry.split())
        try:
            functions += all_forms(parse_entry(text)) if text else []
        except TableError as error:
            raise SystemExit(f"{path}: {error}\n  in {text}") from error
    return functions


def read_constants(path: Path) -> Iterator[tuple[str, str, str]]:
    """Yields each constant's name, C type and value."""
    for c_type, items in re.findall(r"^\[(.+)\]\n([^[]*)", path.read_text(), re.MULTILINE):
        for item in items.split():
            name, value = item.split("=")
            yield f"MPI_{name}", c_type, value
