"""The frame in which a notebook shows a view, and how the browser reaches the kernel's port."""

import html
import json
import os
import secrets
import sys

from IPython.display import display

from aeviz.ui.lecture.slides import WIDGETS

FINDER = WIDGETS / "hosts" / "finder.js"
FRAME = """<div id="{id}">
<p hidden>This view does not answer. Run its cell again. If Jupyter is on another machine or in a container, install
jupyter-server-proxy there and restart Jupyter, or forward port {port}.</p>
<iframe title="aeviz" src="{source}" width="100%" height="{height}" allow="fullscreen; clipboard-write"
style="border:0;display:block"></iframe>
</div>
<script type="module">{finder}
findView(...{arguments});
</script>"""


def display_frame(port: int, path: str, height: int) -> None:
    """Show a path on a port of this machine under the running cell."""
    if "google.colab" in sys.modules:
        from google.colab import output  # type: ignore[import-not-found, import-untyped, unused-ignore]

        output.serve_kernel_port_as_iframe(port, path=path, height=str(height))
        return
    direct, hub = f"http://127.0.0.1:{port}{path}", os.environ.get("JUPYTERHUB_SERVICE_PREFIX")
    proxied, element = f"proxy/{port}{path}", f"aeviz-{secrets.token_hex(8)}"
    frame = FRAME.format(
        id=element,
        port=port,
        source=html.escape(f"{hub.rstrip('/')}/{proxied}" if hub else direct),
        height=height,
        finder=FINDER.read_text("utf-8"),
        arguments=json.dumps([element, proxied]),
    )
    display({"text/html": frame, "text/plain": f"aeviz is at {direct}"}, raw=True)
