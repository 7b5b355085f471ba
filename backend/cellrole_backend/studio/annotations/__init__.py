"""What a project's annotations say: each sheet's labels, the progress, and whether to stop."""
