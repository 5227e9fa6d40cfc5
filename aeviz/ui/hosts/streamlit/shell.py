"""The script that Streamlit runs for every visit: it picks the page, and frames one that is a plain script."""

import streamlit as st

from aeviz.ui.hosts.streamlit.component import present, streamlit_page
from aeviz.ui.hosts.streamlit.running import running_app

ROOM_FOR_THE_BAR = """<style>
[data-testid=stHeader] { display: none }
[data-testid=stMainBlockContainer] { max-width: 90rem; padding: max(3.6rem, min(3.75vw, 6.7vh)) 2% 3rem }
[data-testid=stSidebar] { padding-top: 3rem }
@media (max-width: 899px) { [data-testid=stMainBlockContainer] { padding: 7.5rem 3% 3rem } }
</style>"""

course = running_app().course()
page = st.navigation([streamlit_page(course, name) for name in course.slides], position="hidden")
st.set_page_config(page_title=f"{page.title} · {course.title}", page_icon="🌀", layout="wide")
slide = course.slides[page.url_path or course.first]
if slide.scenes:
    page.run()
else:
    st.html(ROOM_FOR_THE_BAR)
    present(slide)
    from aeviz.devices import pick_device, using

    with using(pick_device(running_app().settings.device)):  # a script calls models as it likes
        page.run()
