"""The running backend: its routes, and the loop that keeps each project trained and ranked."""
