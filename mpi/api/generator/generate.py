"""Makes mpi.h, or one chapter's header or entry points, from the function table."""

import argparse
from pathlib import Path

from c_binding import c_prototype, core_declaration, entry_point
from table import Function, read_chapter, read_constants

API = Path(__file__).resolve().parent.parent
NOTICE = "// Generated from the function table. Do not edit."


def public_header(version: str) -> str:
    constants = [f"#define {name} {value}" if c_type == "int" and not value.startswith("-") else
                 f"#define {name} ({value})" if c_type == "int" else f"#define {name} (({c_type}){value})"
                 for name, c_type, value in read_constants(API / "table/constants.txt")]
    functions = [function for path in sorted(API.glob("table/*.api")) for function in read_chapter(path)]
    prototypes = [f"{c_prototype(function, prefix)};" for prefix in ("MPI_", "PMPI_") for function in functions]
    text = (API / "mpi.h.in").read_text().replace("@VERSION@", version)
    return text.replace("@CONSTANTS@", "\n".join(constants)).replace("@FUNCTIONS@", "\n".join(prototypes))


def core_header(functions: list[Function]) -> str:
    declarations = {key: text for text, key in map(core_declaration, reversed(functions))}
    types = "mpi/tool/objects.h" if any("tool" in function.flags for function in functions) else "mpi/api/types.h"
    return "\n".join([NOTICE, "#pragma once", "", f'#include "{types}"', "", "namespace halyard::mpi {", "",
                      *reversed(declarations.values()), "", "}  // namespace halyard::mpi", ""])


def entry_points(chapter: str, functions: list[Function]) -> str:
    headers = ["mpi/api/entry.h", f"mpi/api/{chapter}.h"]
    headers += [f"mpi/{chapter}/inline.h"] if any("inline" in function.flags for function in functions) else []
    return "\n".join([NOTICE, *(f'#include "{header}"' for header in headers), "", "using namespace halyard::mpi;", "",
                      "\n\n".join(map(entry_point, functions)), ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", required=True)
    parser.add_argument("output", type=Path, help="mpi.h, CHAPTER.h or CHAPTER_entries.cc")
    options = parser.parse_args()
    output: Path = options.output
    if output.name == "mpi.h":
        text = public_header(options.version)
    else:
        chapter = output.stem.removesuffix("_entries")
        functions = read_chapter(API / f"table/{chapter}.api")
        text = core_header(functions) if output.suffix == ".h" else entry_points(chapter, functions)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(text)


if __name__ == "__main__":
    main()
