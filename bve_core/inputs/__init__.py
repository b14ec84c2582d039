"""Reading users' files: text, JSON, tables and workbooks."""
