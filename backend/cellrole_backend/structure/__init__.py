"""From a model, people's labels and a sheet's own evidence to the one `Structure` of that sheet."""
