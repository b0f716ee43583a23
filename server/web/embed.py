#!/usr/bin/env python3
"""embed.py FOLDER OUTPUT DEPFILE: writes the page's files as the C table that page.h declares."""
import sys
from pathlib import Path

TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}


def entry(file: Path) -> str:
    content = file.read_bytes()
    numbers = ",".join(map(str, content + b"\0"))  # C has no empty array.
    return (f'    {{"{file.name}", "{TYPES[file.suffix]}",'
            f" (const unsigned char[]){{{numbers}}}, {len(content)}}},\n")


def main(folder: Path, output: Path, depfile: Path) -> None:
    files = sorted(file for file in folder.glob("[!.]*") if file.suffix in TYPES)
    output.write_text('#include "server/web/page.h"\n\nconst struct page_file page_files[] = {\n'
                      + "".join(map(entry, files)) + "    {0},\n};\n")
    # The folder is listed too, so that a new file is noticed.
    inputs = (str(path).replace(" ", "\\ ") for path in [folder, *files])
    depfile.write_text(f"{output}: {' '.join(inputs)}\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
