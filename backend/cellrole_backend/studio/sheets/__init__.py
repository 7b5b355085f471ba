"""Which sheets a project holds, and keeping each of them there once."""
