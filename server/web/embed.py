#!/usr/bin/env python3
"""embed.py FOLDER OUTPUT DEPFILE: writes the page's files as the C table that page.h declares."""
import sys
from itertools import starmap
from pathlib import Path

TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}


def array(index: int, file: Path) -> str:
    return f'static const unsigned char file_{index}[] = {{\n#embed "{file}"\n}};\n'


def row(index: int, file: Path) -> str:
    return f'    {{"{file.name}", "{TYPES[file.suffix]}", file_{index}, sizeof file_{index}}},\n'


def main(folder: Path, output: Path, depfile: Path) -> None:
    files = list(enumerate(sorted(file for file in folder.glob("[!.]*") if file.suffix in TYPES)))
    output.write_text('#include "server/web/page.h"\n' + "".join(starmap(array, files))
                      + "const struct page_file page_files[] = {\n"
                      + "".join(starmap(row, files)) + "    {},\n};\n")
    # The compiler notices a changed file, and this a new one.
    depfile.write_text(f"{output}: " + str(folder).replace(" ", "\\ ") + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
