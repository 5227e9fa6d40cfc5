"""Streamlit's own page, with a link to the light pages for a browser in which it would stay blank."""

from importlib import resources
from urllib.parse import quote

from starlette.convertors import StringConvertor, register_url_convertor
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from aeviz.ui.hosts.streamlit.running import running_app
from aeviz.ui.server.settings import BASE_PATH

# Streamlit's bundle calls an iterator helper as it loads. The script is written for the oldest of browsers.
FALLBACK = """<div id="aeviz-fallback" role="alert" hidden
style="position:fixed;top:0;left:0;right:0;bottom:0;z-index:9999999;padding:20vh 10%;font:20px/1.5 sans-serif;\
color:#1c2030;background:#faf9f6">
<p>This browser is too old for the full app, which needs Safari 18.4, Firefox 131 or Chrome 122.</p>
<p><a href="{light}" style="color:#4a42d8">Open the light page</a>, which needs less.</p>
</div>
<script>(function () {{
  var box = document.getElementById("aeviz-fallback"), seconds = 0;
  box.querySelector("a").search = location.search;
  if (!(window.Iterator && Iterator.prototype.toArray)) return box.removeAttribute("hidden");
  box.querySelector("p").textContent = "The full app is not connecting. The network may be slow, or block WebSockets.";
  var timer = setInterval(function () {{
    box.hidden = ++seconds < {wait};
    if (!document.querySelector("[data-test-connection-state=CONNECTED]")) return;
    clearInterval(timer);
    box.remove();
  }}, 1000);
}})()</script>
</body>"""
SECONDS_TO_CONNECT = 10


class _PageName(StringConvertor):
    regex = r"(?!oauth2callback)[^/.]*"  # that, and any name with a dot, is Streamlit's own


register_url_convertor("page_name", _PageName())
STREAMLITS_PAGE = resources.files("streamlit") / "static" / "index.html"


async def page(request: Request) -> Response:
    """A page of the app. One that is a Streamlit script has no light page, so its link leads to the first."""
    course, name = running_app().course(), request.path_params["page"]
    if f"/{name}" == BASE_PATH:
        return RedirectResponse(f"./{name}/")
    has_light_page = name != course.first and name in course.slides and course.slides[name].scenes
    light = f".{BASE_PATH}/{quote(name) if has_light_page else 'index'}.html"
    html = STREAMLITS_PAGE.read_text("utf-8").replace("</body>", FALLBACK.format(light=light, wait=SECONDS_TO_CONNECT))
    return HTMLResponse(html, headers={"Cache-Control": "no-cache"})


async def without_slash(request: Request) -> Response:
    """Streamlit's own redirect starts at the root, and so loses a prefix that a proxy stripped."""
    return RedirectResponse(f"../{quote(request.path_params['page'])}?{request.url.query}".removesuffix("?"))


ROUTES = [Route("/{page:page_name}", page), Route("/{page}/", without_slash)]
