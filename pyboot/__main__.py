"""The command ``pyboot``."""

from __future__ import annotations

import argparse
import io
import signal
import sys
import traceback
from collections.abc import Sequence

import pyboot

_COULD_NOT_TELL, _INTERRUPTED = 2, 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="pyboot", description="Tools for porting R scripts.")
    parser.add_argument("--version", action="version", version=f"pyboot {pyboot.__version__}")
    compare = parser.add_subparsers(dest="command", required=True).add_parser(
        "compare",
        help="say where a port first differs from its R script",
        description="Run an R script and its port, and say where they first differ: in the random "
        "stream, in a variable or in a printed number.",
        epilog="The exit status is 0 if they agree, 1 if they differ, and 2 if it could not tell.",
    )
    compare.add_argument("r_script", help="a .R, .Rmd, .qmd or .ipynb file")
    compare.add_argument("port", nargs="?", help="a .py, .ipynb or .qmd file")
    compare.add_argument("--seed", type=int, default=1, help="where both streams start (default 1)")
    compare.add_argument("--timeout", type=float, metavar="SECONDS", help="limit for each script")
    source = compare.add_mutually_exclusive_group()
    source.add_argument(
        "--record",
        action="store_true",
        help="save R's side beside the script, for use without R; the port may be left out",
    )
    source.add_argument("--replay", action="store_true", help="use the recording even if R is here")
    return parser


def _compare(options: argparse.Namespace) -> int:
    from pyboot.bridge.scripts.comparing import compare, record_script

    if options.port is None:
        path = record_script(options.r_script, options.seed, options.timeout)
        print(f"Recorded R's side in {path}.")
        return 0
    settings = {name: getattr(options, name) for name in ("seed", "timeout", "record", "replay")}
    result = compare(options.r_script, options.port, **settings)
    print(result)
    return result.status


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and give its exit status."""
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.port is None and not options.record:
        parser.error("name the port after the R script, or give --record")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # the report quotes the scripts
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the script ends too
    try:
        return _compare(options)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return _INTERRUPTED
    except pyboot.PybootError as error:
        print(error)
        return _COULD_NOT_TELL
    except Exception:  # Python's own status, 1, would say that the scripts differ
        traceback.print_exc()
        return _COULD_NOT_TELL
    finally:
        signal.signal(signal.SIGTERM, usual)


if __name__ == "__main__":
    sys.exit(main())
