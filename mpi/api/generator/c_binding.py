"""Writes the C binding: prototypes, entry points, and the declarations of the core functions that they call."""

from dataclasses import dataclass, field
from typing import Optional

from kinds import KINDS
from table import Argument, Data, Function, Parameter


def c_parameter(parameter: Parameter, large: bool) -> str:
    c_type = parameter.kind.c_type(large)
    if "{}" in c_type:
        return c_type.format(parameter.name)
    if parameter.length is not None:
        return f"{'const ' if parameter.direction == 'in' else ''}{c_type} {parameter.name}[]"
    by_pointer = parameter.direction != "in" and parameter.kind is not KINDS["pointer"]
    return f"{c_type}{'*' if by_pointer else ''} {parameter.name}"


def c_prototype(function: Function, prefix: str) -> str:
    parameters = [c_parameter(parameter, function.large) for parameter in function.parameters]
    parameters += ["..."] if "variadic" in function.flags else []
    return f"{function.returns or 'int'} {prefix}{function.name}({', '.join(parameters) or 'void'})"


def returned_parameter(function: Function) -> Optional[Parameter]:
    outputs = [item for item in function.parameters if item.direction == "out" and item.length is None]
    return outputs[0] if len(outputs) == 1 else None


def is_handle(parameter: Parameter) -> bool:
    return parameter.kind.result.startswith("Ref<")


def array_type(parameter: Parameter) -> str:
    if parameter.kind.large and parameter.direction == "in":
        return "Integers"
    element = f"{'const ' if parameter.direction == 'in' else ''}{parameter.kind.c}"
    return f"std::span<{element}>" if parameter.length else f"{element}*"


def core_type(argument: Argument) -> str:
    if isinstance(argument, Data):
        return "const Data&" if argument.checked else "const UncheckedData&"
    if argument.length is not None:
        return array_type(argument)
    if argument.direction == "set":
        return "int&"
    if argument.direction == "optional":
        return f"{argument.kind.c}*"
    if argument.direction == "out":
        return f"{argument.kind.result or argument.kind.core}&"
    return argument.kind.core + ("&" if argument.direction == "inout" and not is_handle(argument) else "")


def core_name(argument: Argument) -> str:
    return argument.parts[0].name if isinstance(argument, Data) else argument.name


def core_arguments(function: Function) -> list[Argument]:
    returned = returned_parameter(function)
    return [item for item in function.arguments
            if item is not returned and (isinstance(item, Data) or item.reaches_core)]


def core_declaration(function: Function) -> tuple[str, str]:
    """The declaration, and a key that is equal for declarations of one function."""
    returned = returned_parameter(function)
    result = (returned.kind.result or returned.kind.core) if returned else function.returns or "void"
    if "forms" in function.flags:
        result = "MPI_Request"
    parameters = [(core_type(item), core_name(item)) for item in core_arguments(function)]
    if function.constant:
        enumeration = function.constant.split("::")[0]
        parameters.append((enumeration, "".join(f"_{c.lower()}" if c.isupper() else c for c in enumeration)[1:]))
    text = ", ".join(f"{c_type} {name}" for c_type, name in parameters)
    key = f"{function.core}{[c_type for c_type, _ in parameters]}"
    return f"{'inline ' if 'inline' in function.flags else ''}{result} {function.core}({text});", key


@dataclass
class Body:
    """An entry point's statements. Each argument `x` becomes a checked local `x_`."""

    function: Function
    comm: Optional[Parameter]
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)

    def expand(self, template: str, parameter: Parameter, value: str) -> str:
        return template.format(value=value, name=f'"{parameter.name}"', comm=f"{self.comm.name}_" if self.comm else "",
                               c=parameter.kind.c_type(self.function.large))

    def add(self, argument: Argument) -> None:
        if isinstance(argument, Data):
            names = [part.name for part in argument.parts]
            quoted = ", ".join(f'"{name}"' for name in names)
            checked = ".checked()" if argument.checked else ""
            self.before.append(f"const auto {names[0]}_ = UncheckedData{{{', '.join(names)}, {{{quoted}}}}}{checked};")
        elif argument.length is not None:
            self.add_array(argument)
        elif argument.direction == "optional":
            self.before.append(f"{core_type(argument)} {argument.name}_ = {argument.name};")
        elif argument.direction == "in":
            unused = "" if argument.reaches_core else "[[maybe_unused]] "
            check = self.expand(argument.kind.check, argument, argument.name)
            self.before.append(f"{unused}{argument.kind.core} {argument.name}_ = {check};")
        else:
            self.add_by_pointer(argument)

    def add_array(self, array: Parameter) -> None:
        value = f'checked_array({array.name}, {array.length}, "{array.name}")' if array.length else array.name
        self.before.append(f"{array_type(array)} {array.name}_{{{value}}};")

    def add_by_pointer(self, parameter: Parameter) -> None:
        name, kind = parameter.name, parameter.kind
        target = f"*static_cast<void**>({name})" if kind is KINDS["pointer"] else f"*{name}"
        self.before.append(f'not_null({name}, "{name}");')
        if parameter.direction == "out":
            self.before.append(f"{kind.result or kind.core} {name}_{{}};")
        elif parameter.direction == "set" or kind.c == kind.core:
            # Changed in place, so that the caller sees what was done before a failure.
            self.before.append(f"{kind.c}& {name}_ = {target};")
            return
        else:
            self.before.append(f"{kind.core} {name}_ = {self.expand(kind.check, parameter, target)};")
        if parameter.direction == "freed":
            self.before.append(f'require_held({name}_, "{name}");')
            self.after.append(f"{target} = withdraw({name}_);")
        elif parameter.direction == "out" or not is_handle(parameter):
            self.after.append(f"{target} = {self.expand(kind.publish, parameter, name + '_')};")


def checking_order(argument: Argument, comm: Optional[Parameter]) -> int:
    """Ranks are checked against the communicator, and arrays after their lengths."""
    return 0 if argument is comm else 2 if isinstance(argument, Parameter) and argument.length is not None else 1


def failure_statements(function: Function, comm: Optional[Parameter]) -> list[str]:
    """The handles go first, since an error handler need not return."""
    nulls = [f"if ({item.name} != nullptr) *{item.name} = {item.kind.null};" for item in function.parameters
             if item.direction == "out" and item.length is None and item.kind.null]
    if "tool" in function.flags:
        return [*nulls, "return tool_error_code(failure);"]
    culprit = "MPI_COMM_SELF"
    if comm:
        culprit = comm.name if comm.direction == "in" else f"{comm.name} ? *{comm.name} : MPI_COMM_SELF"
    return [*nulls, f'return report_failure(failure, "MPI_{function.name}", {culprit});']


def checked_call(function: Function) -> list[str]:
    comm = next((item for item in function.parameters if item.kind is KINDS["comm"] and item.direction != "out"), None)
    body = Body(function, comm)
    # A communicator exists only between MPI_Init and MPI_Finalize, so resolving one is check enough.
    if "anytime" not in function.flags and not comm:
        body.before.append("enter_tool_call();" if "tool" in function.flags else "require_running();")
    for argument in sorted(function.arguments, key=lambda item: checking_order(item, comm)):
        body.add(argument)
    values = [f"{core_name(item)}_" for item in core_arguments(function)]
    call = f"halyard::mpi::{function.core}({', '.join(values + [function.constant] * bool(function.constant))});"
    returned = returned_parameter(function)
    statements = [*body.before, f"{returned.name}_ = {call}" if returned else call, *body.after, "return MPI_SUCCESS;"]

    shares_objects = any(item.kind.c in ("MPI_Info", "MPI_Errhandler") for item in function.parameters)
    guard = "AlwaysLocked" if function.flags & {"anytime", "tool"} or shares_objects else "LockedIfThreaded"
    return [
        *([] if "unlocked" in function.flags else [f"const halyard::{guard} lock;"]),
        "try {",
        *(f"  {statement}" for statement in statements),
        "} catch (const std::exception& failure) {",
        *(f"  {statement}" for statement in failure_statements(function, comm)),
        "}",
    ]


def entry_point(function: Function) -> str:
    if function.returns:
        lines = [f"return halyard::mpi::{function.core}({', '.join(item.name for item in function.parameters)});"]
    else:
        lines = checked_call(function)
    return "\n".join([
        f"HALYARD_EXPORT {c_prototype(function, 'PMPI_')} {{",
        *(f"  {line}" for line in lines),
        "}",
        f'HALYARD_EXPORT {c_prototype(function, "MPI_")} __attribute__((weak, alias("PMPI_{function.name}")));',
    ])
