"""Collections on which `extract --like` is measured, each with the rows that are wanted of it."""
