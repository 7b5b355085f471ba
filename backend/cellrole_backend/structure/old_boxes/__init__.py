"""Table boxes from cell roles, by rules."""
