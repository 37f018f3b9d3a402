"""The ``ops`` command."""

import argparse

import ttnn_ops
from benchmarks import limits
from benchmarks.ops import summary
from benchmarks.ops.cases import FORMS, SIZES, Selection, without_rows
from benchmarks.ops.measure import HEADER, Row, measure
from benchmarks.results import Results
from benchmarks.table import print_tables


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="OP", help="ops to time; all by default")
    parser.add_argument("--family", action="append")
    parser.add_argument("--size", action="append", choices=SIZES)
    parser.add_argument("--form", action="append", choices=FORMS)
    parser.add_argument("--dtype", action="append", choices=["bfloat16", "float32", "int32"])
    parser.add_argument("--variant", action="append", help="part of a variant, such as axis=first")
    parser.add_argument("--below", type=float, help="only the rows whose saved ratio is below this")
    parser.add_argument("--missing", action="store_true", help="only the rows that are not saved")
    parser.add_argument("--saved", action="store_true", help="show saved rows, and time nothing")
    parser.add_argument("--seed", type=int, default=0, help="for the seeded shapes")
    parser.add_argument("--budget", type=float, default=0.08, help="seconds a row on each side")


def run(options: argparse.Namespace, results: Results, device: ttnn_ops.Device) -> bool:
    """Time the selected rows, and return whether all of them ran."""
    lists = (
        options.names,
        options.family,
        options.dtype,
        options.size,
        options.form,
        options.variant,
    )
    cases = Selection(*(tuple(each or ()) for each in lists)).cases()
    saved = results.rows("ops", Row)
    if options.below is not None:
        cases = [
            case for case in cases if case.key in saved and saved[case.key].ratio < options.below
        ]
    if options.missing or options.saved:
        cases = [case for case in cases if (case.key in saved) == options.saved]
    if not cases:
        raise SystemExit("no row matches the selection")
    machine = limits.known(results, device)
    print(machine, HEADER, sep="\n")
    rows, untimed, failed = [], set(without_rows()), 0
    for case in cases:
        try:
            row = (
                saved[case.key]
                if options.saved
                else measure(case, device, options.seed, options.budget)
            )
        except ttnn_ops.FallbackError:
            untimed.add(case.operation.name)
        except Exception as error:
            print(f"FAILED {case.key}: {type(error).__name__}: {error}", flush=True)
            failed += 1
        else:
            results.put("ops", case.key, row)
            rows.append(row)
            print(row.line(machine), flush=True)
    if rows:
        print_tables(summary.losses(rows), summary.families(rows), summary.goals(rows, machine))
    if not options.names or not rows:
        print(f"\nNo row, or no kernel on this back end: {', '.join(sorted(untimed))}")
    if failed:
        print(f"\n{failed} rows failed")
    return not failed
