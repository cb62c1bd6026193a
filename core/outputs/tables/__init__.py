"""The tables that the report, the dock, letters and exhibits share. Each draws a Table in one way."""
