"""The register's cases as text, a spreadsheet or a calendar."""
