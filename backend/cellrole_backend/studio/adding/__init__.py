"""Adding sheets, and labels that exist already, to a project."""
