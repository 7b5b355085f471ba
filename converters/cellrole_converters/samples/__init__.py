"""Generated sheets that know their own labels."""

from cellrole_converters.samples.files import write_samples
from cellrole_converters.samples.pages import Sample, generate_samples, generate_training_samples

__all__ = ["Sample", "generate_samples", "generate_training_samples", "write_samples"]
