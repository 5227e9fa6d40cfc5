"""Three ways to serve one app: Streamlit, a notebook and a static site."""
