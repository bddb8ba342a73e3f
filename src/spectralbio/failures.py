"""Run a Typer application so that whatever a user can fix is one line and exit code 2."""

import io
import logging
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

import typer

from spectralbio.errors import SpectralBioError

_INTERRUPTED = 130


def run(app: typer.Typer) -> NoReturn:
    handler = logging.StreamHandler()
    logging.getLogger("spectralbio").addHandler(handler)
    logging.getLogger("spectralbio").setLevel(logging.INFO)
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    _buffer_standard_output()
    try:
        code = app(standalone_mode=False)
        sys.stdout.flush()
        sys.exit(code)
    except SpectralBioError as error:
        _fail(str(error))
    except typer.TyperException as error:
        _fail(f"{error.format_message().rstrip('.')}: see --help")
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt, typer.Abort:
        sys.exit(_INTERRUPTED)


def _buffer_standard_output() -> None:
    """Unbuffered, as PYTHONUNBUFFERED makes it, a write can stop short without an error."""
    if isinstance(raw := getattr(sys.stdout, "buffer", None), io.FileIO):
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(raw), sys.stdout.encoding, sys.stdout.errors, line_buffering=True
        )


def _fail(message: str) -> NoReturn:
    with suppress(OSError):  # or Python would try a failed write again as it exits
        sys.stdout.close()
    one_line = "".join(c if c.isprintable() else " " for c in message)
    print(f"error: {one_line}", file=sys.stderr)
    sys.exit(2)
