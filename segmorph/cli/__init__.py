"""The command line. A command's module, and what it needs, are imported only when it runs."""

import atexit
import gc
import io
import logging
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import click

from segmorph.core.errors import SegmorphError, require_libraries
from segmorph.core.progress import log
from segmorph.version import __version__

_COMMANDS = "fit inflect analyze fill check evaluate compare composability export reset data"
_MODULE_BY_COMMAND = {"fill": "sheets", "check": "sheets"}  # the others are named as their module


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS.split()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = import_module(f"{__name__}.{_MODULE_BY_COMMAND.get(cmd_name, cmd_name)}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # click would print a message and exit with 1
            sys.exit(128 + signal.SIGINT)


@click.group(
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="segmorph %(version)s")
def app() -> None:
    """Turn a lemma and grammatical tags into a word form.

    Try: segmorph inflect --lang ces lingebra
    """


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, since a progress bar puts its own stream there.
        prefix = "error: " if record.levelno >= logging.ERROR else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command and exit. Ctrl-C and a closed pipe end it without a message."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    atexit.register(gc.freeze)  # or Python would traverse every row and cache on its way out
    gc_thresholds = gc.get_threshold()
    gc.set_threshold(200_000)  # rows make no cycles, and each collection also traverses the model
    log_handler, level = _StderrHandler(), log.level
    log.addHandler(log_handler)
    log.setLevel(logging.INFO)
    # An exception, unlike the default, lets half-written files be removed.
    previous_handlers = {
        number: signal.signal(number, lambda number, _: sys.exit(128 + number))
        for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM))
        if signal.getsignal(number) == signal.SIG_DFL  # nohup has chosen otherwise
    }
    try:
        with require_libraries():
            app(arguments, prog_name="segmorph", windows_expand_args=False)
    except SegmorphError as error:
        log.error("%s", error)
        sys.exit(1)
    except OSError as error:
        log.error("%s%s", f"{error.filename}: " if error.filename else "", error.strerror or error)
        sys.exit(1)
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)
        log.removeHandler(log_handler)
        log.setLevel(level)
        gc.set_threshold(*gc_thresholds)
