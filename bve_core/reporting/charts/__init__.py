"""Figures in, Plotly charts out. No Streamlit and no SQL."""
