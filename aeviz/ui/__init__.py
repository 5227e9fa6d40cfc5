"""The app: Streamlit's pages, the HTTP routes, and the widgets that run in the browser."""
