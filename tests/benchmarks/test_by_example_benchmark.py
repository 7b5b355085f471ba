from functools import partial

from benchmarks.by_example.__main__ import GENERATED, score


def test_the_score_counts_the_rows_that_did_not_come_out(tmp_path):
    write = partial(GENERATED["invoices"], seed=0)
    whole = score(write, tmp_path / "whole", 0)
    assert (whole.row_f1, whole.is_flagged) == (1, False)

    def without_last_file(folder):
        wanted = write(folder)
        max(path for path in folder.rglob("*") if path.is_file()).unlink()
        return wanted

    assert 0.5 < score(without_last_file, tmp_path / "less", 0).row_f1 < 1
