"""`aeviz app`, `figure`, `export` and `preview`."""

import functools
import os
import shlex
import subprocess
from pathlib import Path
from typing import Annotated

import typer

from aeviz.cli.options import Device, Pictures
from aeviz.errors import AevizError

Course = Annotated[Path | None, typer.Option(metavar="FILE", help="A course in TOML, in place of the lecture.")]


def app(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default the first free one from 8501.")] = None,
    room: Annotated[bool, typer.Option("--room", help="Open the app to the local network.")] = False,
    allow_training: Annotated[
        bool, typer.Option("--allow-training", help="With --room: let visitors upload data and train.")
    ] = False,
    browser: Annotated[bool, typer.Option(help="Open a browser tab.")] = True,
    device: Device = "auto",
    behind_proxy: Annotated[
        bool, typer.Option("--behind-proxy", help="Stay on loopback, but expect a class, as with --room.")
    ] = False,
    address: Annotated[
        str | None, typer.Option(help="For links and QR codes: this machine's name or IP, or the app's public URL.")
    ] = None,
    course: Course = None,
) -> None:
    """Open the classroom app."""
    try:
        from aeviz.ui.hosts.streamlit.launch import launch
    except ModuleNotFoundError as error:
        raise AevizError(f"The app needs {error.name}. Run `pip install {error.name}`.") from error

    launch(
        port=port,
        room=room,
        allow_training=allow_training,
        browser=browser,
        device=device,
        behind_proxy=behind_proxy,
        address=address,
        course=course,
    )


def figure(
    name: Annotated[str, typer.Argument(help="One of the lecture's figures, or all.")],
    out: Annotated[Path | None, typer.Option(help="A .png, .svg or .pdf file; for all, a folder.")] = None,
) -> None:
    """Draw one of the lecture's figures from the shipped models."""
    from aeviz.experiments.figures import FIGURES
    from aeviz.plots.paper import write_plot

    if name not in (*FIGURES, "all"):
        raise AevizError(f"No figure is called {name!r}. Choose from {', '.join(FIGURES)}, or all.")
    targets = {each: (out or Path()) / f"{each}.png" for each in FIGURES} if name == "all" else {}
    for each, path in (targets or {name: out or Path(f"{name}.png")}).items():
        write_plot(FIGURES[each](), path)
        print(f"Wrote {path}")


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder for the site.")],
    models: Annotated[
        list[str] | None,
        typer.Option("--model", help="A model to include, by name or folder. By default, the shipped ones."),
    ] = None,
    course: Course = None,
    pictures: Pictures = False,
) -> None:
    """Write a static site that any web host can serve, with no Python."""
    from aeviz.ui.hosts.static.export import export_site

    site = export_site(folder, models or [], course, pictures)
    print(f"Wrote these pages to {folder}: {', '.join(site.pages)}")
    for name, line in site.own_models.items():
        print(f"{name}: {line}")
    command = ["aeviz", "preview", str(folder)]
    print(f"To try them: {subprocess.list2cmdline(command) if os.name == 'nt' else shlex.join(command)}")


def preview(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A site that `aeviz export` wrote.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="By default any free one.")] = 0,
) -> None:
    """Serve a static site on this machine, to try it."""
    from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

    if not (folder / "index.html").is_file():
        raise AevizError(f"There is no site in {folder}. `aeviz export` writes one.")
    SimpleHTTPRequestHandler.extensions_map[".js"] = "text/javascript"  # some Windows registries say text/plain
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), functools.partial(SimpleHTTPRequestHandler, directory=folder))
    except OSError:
        raise AevizError(f"Port {port} is taken or not allowed. Choose another with --port.") from None
    print(f"The site is at http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
