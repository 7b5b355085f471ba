"""Clean tables from messy spreadsheets."""
