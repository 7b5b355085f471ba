from benchmarks.clean_files import main

RECORDS = "Oslo,12,3.5\nRome,30,n/a\nBern,7,2.75\nRiga,21,6.5\n"


def test_a_file_that_loses_a_row_is_not_intact(tmp_path, capsys):
    (folder := tmp_path / "own").mkdir()
    (folder / "clean.csv").write_text(f"Town,Units,Price\n{RECORDS}")
    (folder / "paged.csv").write_text(f"Town,Units,Price\n{RECORDS}" * 2)
    main([str(tmp_path)])
    named, summary = capsys.readouterr().out.splitlines()
    assert named.startswith("paged.csv: other records")
    assert summary.startswith("own {'files': 2, 'intact': 1,")
