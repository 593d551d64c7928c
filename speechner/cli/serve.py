"""`speechner serve`."""

from __future__ import annotations

import logging
import signal
from functools import cache
from pathlib import Path
from tempfile import gettempdir
from typing import TYPE_CHECKING, Any

import click

from speechner.archive.web.access import Access
from speechner.cli.options import PATH, names_in, speaker_options, system_options
from speechner.errors import UsageError
from speechner.storage.inputs import tracking_inputs

if TYPE_CHECKING:
    from speechner.systems.system import System

log = logging.getLogger(__name__)

FOLDER_ARCHIVE = "archive.db"


@click.command()
@click.argument("target", metavar="ARCHIVE.db|DIR", type=PATH)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="The port. With 0, any free one.")
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="The address to listen on. One that other machines can reach needs a token.",
)
@click.option(
    "--token",
    envvar="SPEECHNER_TOKEN",
    show_envvar=True,
    help="A secret of 16 characters or more, which every user must then give.",
)
@click.option(
    "--allow-host",
    "host_names",
    multiple=True,
    metavar="NAME",
    help="A name under which other machines reach the server. It needs a token. Repeatable.",
)
@click.option(
    "--max-upload",
    type=click.IntRange(min=1),
    default=2048,
    metavar="MB",
    help="The size of the largest recording that may be sent, in megabytes.",
)
@click.option("--open", "open_browser", is_flag=True, help="Open the app in your browser.")
@system_options
@speaker_options
def serve(
    target: Path,
    port: int,
    host: str,
    token: str | None,
    host_names: tuple[str, ...],
    max_upload: int,
    open_browser: bool,
    hints: tuple[str, ...],
    hints_file: Path | None,
    **options: Any,
) -> None:
    """Search, listen to, correct and mask an archive in your browser.

    An archive that does not exist is created empty, and you can drop recordings on its page. Given a folder,
    the app keeps its archive in DIR/archive.db, and decodes the folder's new recordings while you work.

    It prints its address, and runs until you press Ctrl-C. Other programs can use its HTTP API, under /api.
    """
    access = Access(host, token, host_names)
    if not target.exists() and not target.suffix:
        raise UsageError(f"there is no folder {target}; for a new archive, give a name such as {target}.db")

    from speechner.archive.store import Archive
    from speechner.archive.web.app import create_app
    from speechner.archive.web.server import listen, run
    from speechner.storage.atomic import scratch_folder

    hints = (*hints, *names_in(hints_file))

    @cache
    def open_system() -> System:
        from speechner.systems.folders import load

        return load(hints=hints, **options)

    # The server reads and rewrites its own files for as long as it runs.
    with tracking_inputs(enabled=False), listen(host, port) as listener:
        # A wrong option is better told now than at the first recording. Without any, the start stays quick.
        if any(value for name, value in options.items() if value != "auto" or name != "device"):
            open_system()
        folder = target.resolve() if target.is_dir() else None
        archive = Archive(folder / FOLDER_ARCHIVE if folder else target, create=True)
        # uvicorn raises the signal again once it has stopped, and the scratch folder must still be removed.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with scratch_folder(Path(gettempdir()), "speechner-serve") as scratch:
            app = create_app(archive, open_system, scratch, access, max_upload * 2**20, folder)
            click.echo(link := access.link(listener.getsockname()[1]))
            log.info("serving %s; press Ctrl-C to stop", archive.path)
            if open_browser:
                click.launch(link)
            run(app, listener)
