"""A Label Studio project: its settings, its options, and its connection to the backend."""
