"""A language model as a second reader of sheets, and Cellrole as a tool for agents."""
