"""The classroom app: `streamlit run app.py`."""

import streamlit as st

from aeviz.ui.server.site import PARTS, SHELL

app = st.App(SHELL, **PARTS)
