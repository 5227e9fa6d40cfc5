"""The classroom app: `streamlit run app.py`."""

import streamlit as st

from aeviz.ui.server.routes import ROUTES, SHELL

app = st.App(SHELL, routes=ROUTES)
