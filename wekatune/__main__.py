import sys
from typing import NoReturn

from wekatune.cli import process


def main() -> NoReturn:
    try:
        process.watch_for_interrupt()
        process.tune_interpreter()
        for stream in (sys.stdout, sys.stderr):
            stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
        from wekatune.cli.main import run

        code = run()
    except BaseException as error:
        if not (isinstance(error, KeyboardInterrupt) or process.interrupted.is_set()):
            raise
        code = process.INTERRUPTED
    process.leave(code)


if __name__ == "__main__":
    main()
