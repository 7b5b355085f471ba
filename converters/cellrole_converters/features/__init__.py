"""What a classifier may know of a cell: its content, style, references and surroundings."""
