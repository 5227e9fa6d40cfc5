"""The classroom app: `streamlit run app.py`."""

import streamlit as st

from aeviz.ui.hosts.streamlit.app import SHELL, app_parts

app = st.App(SHELL, **app_parts())
