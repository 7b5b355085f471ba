"""What a team lead wants to know of a project."""
