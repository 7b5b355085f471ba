"""From a wrong table to one folder of right ones, with one command and one screen."""

import shutil
import zipfile

import httpx
from playwright.sync_api import expect

from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.home import PASSWORD, Home
from cellrole_backend.studio.local.process import LocalStudio
from cellrole_converters.doubted import read_doubted
from cellrole_converters.samples import write_samples
from tests.harness import annotator
from tests.harness.browser import chromium, screen
from tests.harness.migrated import prepare_database
from tests.harness.needs import need
from tests.harness.processes import CELLROLE, Running, cellrole, free_port, wait_until
from tests.harness.reading import rows_of

TOWNS = ["Oslo", "Rome", "Pisa", "Bonn"]


def write_report(path, month):
    """The last row is a target, which the model takes for a total. In the first month it nearly adds up."""
    records = [
        [110 + month, 310, 21, 14],
        [230, 170 + month, 33, 52],
        [470, 590, 47 + month, 18],
        [350, 730, 12, 71 + month],
    ]
    target = [1160, 2900, 113, 155] if month == 0 else [sum(column) for column in zip(*records, strict=True)]
    rows = [
        ["Town", "Units", "Cost", "Tax", "Fee"],
        *([town, *each] for town, each in zip(TOWNS, records, strict=True)),
    ]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in [*rows, ["Total", *target]]))


def contents(folder):
    return {path.stem: path.read_bytes() for path in (folder / "tables").iterdir()}


def test_one_fix_on_the_screen_ends_in_one_folder_with_every_change_listed(tmp_path):
    need(chromium(), "Chromium")
    sheets, tables = tmp_path / "sheets", tmp_path / "tables"
    write_samples(tmp_path / "strangers", 6, seed=3)
    shutil.copytree(tmp_path / "strangers/files", sheets)
    for month in range(4):
        write_report(sheets / f"month-{month}.csv", month)
    shutil.copy(sheets / "month-0.csv", sheets / "same-bytes.csv")
    cellrole("extract", sheets, "-o", tables, "--names", "sql")
    before, names = contents(tables), [*(f"month-{month}.1" for month in range(4)), "same-bytes.1"]
    assert all(rows_of(tables / f"tables/{name}.csv")[-1]["town"] == "Total" for name in names)

    doubted = {origin.file for origin in read_doubted(tables)}
    home, port = Home(tmp_path / "home", use_environment=False), free_port()
    prepare_database(LocalStudio(home.folder / "label-studio", 0, "", ""))
    (opener := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    opener.chmod(0o700)
    command = [*CELLROLE, "up", "--from", tables, "--home", home.folder]
    with (
        Running([*command, "--port", port], tmp_path / "up.log", {"BROWSER": str(opener)}) as up,
        screen(f"http://127.0.0.1:{port}") as browser,
    ):
        up.wait_for("Ready.")
        page, opened = browser.page, tmp_path / "opened"
        address = wait_until(lambda: opened.exists() and opened.read_text().strip())
        assert home.settings()[PASSWORD] not in address
        page.goto(address, wait_until="commit")
        expect(browser.editor.locator(".banner")).to_contain_text("left to check until 95% of the sheets are right")
        while (shown := browser.editor.locator("h2").inner_text()) != "month-0.csv":
            assert shown in doubted
            browser.skip()
        browser.correct("6", "A6:E6")
        browser.save()
        page.get_by_role("button", name="Write tables").click()
        expect(page.locator("cellrole-actions pre")).to_contain_text("Changed since the earlier output")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download as zip").click()

        after, changes = (
            contents(tables),
            {row["table"] or row["earlier_table"]: row for row in rows_of(tables / "changes.csv")},
        )
        assert all([row["town"] for row in rows_of(tables / f"tables/{name}.csv")] == TOWNS for name in names)
        assert {row["file"] for row in rows_of(tables / "files.csv")} == {path.name for path in sheets.iterdir()}
        assert {name for name in before | after if before.get(name) != after.get(name)} <= changes.keys()
        by_person, carried = "labelled by owner@cellrole.local", "labels were carried from month-0.csv"
        assert [changes[name]["why"] for name in names] == [by_person, *[carried] * 3, by_person]
        assert zipfile.ZipFile(download.value.path()).read("tables/month-2.1.csv") == after["month-2.1"]

        # The review page leads back to the screen: by a link, or by a command that adds the sheet.
        page.goto((tables / "review.html").as_uri())
        page.fill("#search", "pisa 2900")
        expect(page.locator("article h2")).to_have_text(["month-0.csv", "same-bytes.csv"])
        link = page.get_by_role("link", name="Correct this sheet").first.get_attribute("href")
        page.fill("#search", "month-2")
        expect(page.locator("article .fix code")).to_have_text(f"cellrole up --from '{tables}' --fix 'month-2.csv'")
        said = cellrole(*command[len(CELLROLE) :], "--fix", "month-2.csv", "--no-browser").stdout
        page.goto(said.split()[-1])
        expect(browser.editor.locator("h2")).to_have_text("month-2.csv")
        assert [box.a1 for box in browser.shown_tables()] == ["A1:E5"]
        page.goto(link)
        expect(browser.editor.locator("h2")).to_have_text("month-0.csv")

        # Neither a guess at the ticket nor a member gets at the tables.
        with httpx.Client(base_url=browser.url, trust_env=False) as stranger:
            stranger.post("/cellrole/sign-in", data={"secret": "0" * 64, "page": "/"})
            assert stranger.get("/api/current-user/whoami").status_code == 401
        invite = Studio(home).call(lambda sdk: sdk.organizations.invites.get_invite_link()).invite_url
        annotator.sign_up(browser.url, "ada@example.com", invite)
        with annotator.Annotator(browser.url, "ada@example.com", annotator.PASSWORD, home.project(), {}) as ada:
            assert ada.session.get(f"/cellrole/tables.zip/{home.project()}").status_code == 403
            assert (
                ada.session.post(f"/cellrole/tables/{home.project()}", headers={"Cellrole-Screen": "1"}).status_code
                == 403
            )

        # Another folder gets the whole extraction too. Its own is not replaced while a file is lost.
        cellrole("export", "-o", tmp_path / "copy", "--home", home.folder)
        assert (contents(tmp_path / "copy"), rows_of(tmp_path / "copy/changes.csv")) == (after, [])
        (sheets / "month-3.csv").unlink()
        assert "month-3.csv" in cellrole("export", "--home", home.folder, status=1).stderr
        assert contents(tables) == after
