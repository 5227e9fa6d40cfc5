"""The app inside Streamlit. No other package imports it."""
