"""What an assistant adds, with its answers replayed."""
