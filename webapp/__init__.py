"""Streamlit pages, the editor component, figures and HTTP routes."""
