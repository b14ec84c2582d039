"""What a page says, as blocks that the app shows and an export writes. No Streamlit and no SQL."""
