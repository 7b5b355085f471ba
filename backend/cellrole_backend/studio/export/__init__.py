"""A project's labels, model and tables as a folder."""
