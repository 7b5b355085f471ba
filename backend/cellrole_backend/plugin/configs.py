"""Parses each labelling config once."""

from functools import lru_cache

from projects import models

from .checks import require_code


def mend() -> None:
    """Label Studio parses it whenever it loads a project, which takes a tenth of the time of a write to the queue."""
    require_code("projects.models:Project.__init__", "extract_data_types(self.label_config)")
    require_code("projects.models:extract_data_types", "def extract_data_types(label_config):")
    remembered = lru_cache(models.extract_data_types)
    models.extract_data_types = lambda label_config: dict(remembered(label_config))
