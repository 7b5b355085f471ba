"""Learning cell roles, and the Label Studio backend that serves them."""
