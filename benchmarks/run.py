"""Measures every figure in docs/results.md again and writes it there. It needs NLTK's brown and indian.

    pip install -e ".[test,benchmark]"
    python benchmarks/run.py [--quick] [NAME...]

Each table in the page stands between `<!-- NAME -->` and `<!-- end -->`, and comes from benchmarks/NAME.py.
"""

import argparse
import importlib
import re
import time
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "results.md"
SLOT = re.compile(r"<!-- (?!end)(\w+) -->\n.*?<!-- end -->", re.DOTALL)


def markdown(title, rows):
    """A row that has only a `note` goes under the table."""
    notes = [row["note"] for row in rows if "note" in row]
    rows = [row for row in rows if "note" not in row]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [
        columns,
        ["---"] * len(columns),
        *([str(row.get(column, "")) for column in columns] for row in rows),
    ]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return "\n\n".join([f"**{' '.join(title.split()).rstrip('.')}.**", table, *notes])


def main():
    known = SLOT.findall(PAGE.read_text(encoding="utf-8"))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"only these of: {', '.join(known)}")
    parser.add_argument(
        "--quick", action="store_true", help="tiny samples; print the tables and change nothing"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(known):
        parser.error(f"no table is named {min(unknown)}")
    for name in arguments.names or known:
        module, began = importlib.import_module(name), time.perf_counter()
        table = markdown(module.__doc__, module.measure(arguments.quick))
        print(f"{table}\n\n({name}: {time.perf_counter() - began:.0f} s)\n", flush=True)
        if not arguments.quick:
            page = PAGE.read_text(encoding="utf-8")
            slot = next(found for found in SLOT.finditer(page) if found[1] == name)
            filled = f"<!-- {name} -->\n{table}\n<!-- end -->"
            PAGE.write_text(page[: slot.start()] + filled + page[slot.end() :], encoding="utf-8")


if __name__ == "__main__":
    main()
