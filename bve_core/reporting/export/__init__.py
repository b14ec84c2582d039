"""Charts, tables, reports and trials as files. No Streamlit and no SQL."""
