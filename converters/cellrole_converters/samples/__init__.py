"""Generated sheets that know their own labels."""

from cellrole_converters.samples.files import write_samples
from cellrole_converters.samples.pages import generate_samples, generate_training_samples

__all__ = ["generate_samples", "generate_training_samples", "write_samples"]
