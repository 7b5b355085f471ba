"""Label Studio's API: the client, and the tasks, scores and views that are read and written through it."""
