"""The script that Streamlit runs for every visit: it picks the page."""

import streamlit as st

from aeviz.ui.component import streamlit_page
from aeviz.ui.slides import LECTURE

page = st.navigation([streamlit_page(name) for name in LECTURE], position="hidden")
st.set_page_config(page_title=f"{page.title} · aeviz", page_icon="🌀", layout="wide")
page.run()
