"""`kit.scene` in a user's own script, under a plain `streamlit run`."""

import sys

import pytest

from benchmarks.servers import OFFLINE
from tests.support import free_port, serving
from tests.test_extending import EXAMPLES

pytestmark = pytest.mark.slow

[EXAMPLE] = [each for each in EXAMPLES if "kit.scene(" in each]
MISTAKES = """
for name, settings in [("denoize", {}), ("manifold", {"gird": 3}), ("reconstruct", {"model": "none"})]:
    try:
        kit.scene(name, **settings)
    except Exception as error:
        st.text(error)
"""


def test_streamlits_slider_sets_the_scene_and_the_script_gets_its_state(page, home, tmp_path):
    (tmp_path / "mine.py").write_text(EXAMPLE + MISTAKES)
    port = free_port()
    command = [sys.executable, "-m", "streamlit", "run", "mine.py", "--server.port", port, *OFFLINE]
    with serving(command, port, home, tmp_path, "/_stcore/health") as url:
        page.goto(url)
        page.get_by_text("gaussian noise at 0.4,").wait_for()
        scene = page.frame_locator("iframe[title=denoise]")
        page.get_by_role("slider", name="Noise").press("ArrowRight")
        page.get_by_text("gaussian noise at 0.41,").wait_for()
        assert scene.get_by_role("slider", name="Noise level").input_value() == "0.41"
        scene.get_by_role("slider", name="Noise level").fill("0.9")
        scene.get_by_role("radio", name="Masking").check()
        page.get_by_text("masking noise at 0.9,").wait_for()
        scene.get_by_role("button", name="Clear").click()
        page.get_by_text("masking noise at 0.9, on a digit with 0 ink").wait_for()
        page.get_by_text("no scene 'denoize'").filter(has_text="denoise").wait_for()
        page.get_by_text("the setting gird is not one of").filter(has_text="grid").wait_for()
        page.get_by_text("the setting model cannot be 'none'").wait_for()
