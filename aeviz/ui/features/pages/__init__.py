"""The lecture's pages without Streamlit, and the files that they load."""
