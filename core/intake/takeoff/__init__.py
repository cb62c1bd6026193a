"""Taking areas off a drawing or a sheet, by picking its shapes."""
