import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

# Idle threads of NumPy and scikit-learn would spin, and take the core of the other test process.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# The slowest files go first, so that short ones are left to even out the test processes at the end.
SLOWEST_FIRST = [
    "studio/test_up.py",
    "studio/test_loop.py",
    "studio/test_faults.py",
    "studio/test_released.py",
    "studio/test_add_and_export.py",
    "studio/screen/test_shown_is_exported.py",
    "studio/test_team.py",
    "studio/screen/test_outages.py",
    "studio/screen/test_importing.py",
    "studio/screen/test_habits.py",
    "studio/test_remembering.py",
    "studio/test_compose.py",
    "studio/screen/test_results.py",
    "studio/screen/test_gestures.py",
    "studio/test_hosting.py",
    "assistant/test_asking.py",
    "studio/screen/test_assisted.py",
    "studio/test_whole_way.py",
    "studio/test_each_sheet_once.py",
    "studio/test_one_reading.py",
    "studio/test_changed_annotations.py",
    "learning/test_tuning.py",
    "experiments/test_starter.py",
    "experiments/test_simulation.py",
    "studio/test_earlier_versions.py",
    "studio/screen/test_stock.py",
    "studio/test_extraction_export.py",
    "studio/test_never_stale.py",
    "studio/test_patches.py",
    "studio/test_access.py",
    "studio/test_options.py",
    "studio/test_restoring.py",
    "studio/test_export_without_a_model.py",
    "studio/test_up_from.py",
]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    order = {Path(__file__).parent / name: rank for rank, name in enumerate(SLOWEST_FIRST)}
    items.sort(key=lambda item: order.get(item.path, len(order)))


def pytest_collection_finish():
    """Spare the garbage collector the modules and the collected tests, which all stay."""
    gc.freeze()
