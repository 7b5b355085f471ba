"""The MCP server as a process, driven by the SDK's client."""

import asyncio
import re
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.assistant.stock import DOUBTED, stock_list, write
from tests.harness.processes import cellrole, environment
from tests.harness.reading import rows_of


class RefusedError(Exception):
    pass


def session(folder, talk):
    async def run():
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "cellrole_backend", "mcp", str(folder)], env=environment()
        )
        async with Client(server) as client:

            async def call(tool, **arguments):
                reply = await client.call_tool(tool, arguments)
                (content,) = reply.content
                if reply.is_error:
                    raise RefusedError(content.text)
                return content.text

            await talk(call)

    asyncio.run(run())


def test_an_agent_corrects_two_sheets_and_builds_a_data_set(tmp_path):
    for number, seed in enumerate(DOUBTED):
        write(tmp_path / f"stock-{number}.csv", stock_list(seed))
    write(tmp_path / "long.csv", [["Town", "Births"], *([f"=Town {number}", number] for number in range(1, 2_001))])
    (tmp_path / "broken.xlsx").write_bytes(b"PK\3\4")
    shown, (item, _, count, _) = cellrole("show", tmp_path / "stock-0.csv").stdout, stock_list(0)[1]

    async def talk(call):
        listed = await call("list_tables", in_doubt_only=True)
        assert (listed.count("(in doubt)"), "cannot read broken.xlsx" in listed, "A1:B2001" in listed) == (
            5,
            True,
            False,
        )
        assert "doubt unsure_side at A7:D7" in listed
        reading = "\nRead as:\nA1:D7,table\nA1:D1,header\nA2:D7,data"
        assert await call("show_sheet", file="stock-0.csv") == shown + reading

        assert "this sheet alone" in await call("label_sheet", file="stock-0.csv", labels="A7:C7,note\nA1:D6,table")
        assert "A1:D7 " in await call("list_tables", files="stock-2*")
        assert "layout follow" in await call("label_sheet", file="stock-1.csv", labels="A8:C8,note\nA1:D7,table")
        assert "A1:D6 " in await call("list_tables", files="stock-2*")

        page = (await call("read_table", file="long.csv", start=1_999, rows=1)).splitlines()
        assert page[2:] == ['"=Town 1999",1999,False,2000', "For more, give start=2000."]
        report = await call("build_data_set", example=f"item,count\n{item},{count}", name="../stock")
        assert report.startswith("Wrote 27 rows from 5 files") and "broken.xlsx" in report
        counts = await call(
            "read_data_set", name="stock", where={"source_file": "stock-1.csv"}, values_of="source_range"
        )
        assert counts.splitlines()[-1] == '"A1:D7",6'
        await call("build_data_set", example="town,births\n=Town 7,7", files="long.csv")

    session(tmp_path, talk)
    output = tmp_path / "cellrole-output"
    assert rows_of(output / "stock/tables/stock.csv")[0].items() >= {("item", item), ("count", str(count))}
    assert rows_of(output / "data/tables/data.csv")[0]["town"] == "'=Town 1"
    (tmp_path / "broken.xlsx").unlink()
    cellrole("extract", tmp_path, "--labels", output / "assistant-labels.csv", "-o", tmp_path / "out")
    assert [row["range"] for row in rows_of(tmp_path / "out/index.csv")] == [
        "A1:B2001",
        *["A1:D6", "A1:D7"] * 2,
        "A1:D6",
    ]


def test_pages_are_small_and_hold_each_table_once_and_nothing_outside_is_touched(tmp_path):
    folder, secret = tmp_path / "in", write(tmp_path / "secret/pay.csv", stock_list(0))
    for number in range(40):
        write(folder / f"{number}.csv", stock_list(number))
    (folder / "link.csv").symlink_to(secret)
    (folder / "linked").symlink_to(secret.parent)
    before = secret.read_bytes()

    async def talk(call):
        pages = [await call("list_tables")]
        while cursor := re.search('cursor="(.+)"', pages[-1]):
            pages.append(await call("list_tables", cursor=cursor[1]))
        files = re.findall('^file "(.+?)"', "\n".join(pages), re.MULTILINE)
        assert (sorted(files), len(pages) > 1) == (sorted(f"{number}.csv" for number in range(40)), True)
        assert max(map(len, pages)) < 6_100
        for name in ("link.csv", "linked/pay.csv", "../secret/pay.csv", str(secret)):
            with pytest.raises(RefusedError, match="no spreadsheet in the folder"):
                await call("show_sheet", file=name)
        with pytest.raises(RefusedError, match="Z99 has no filled cell"):
            await call("label_sheet", file="0.csv", labels="Z99,note")
        (folder / "cellrole-output").symlink_to(secret.parent)
        with pytest.raises(RefusedError, match="is a link"):
            await call("label_sheet", file="0.csv", labels="A7:C7,note")

    session(folder, talk)
    assert (list(secret.parent.iterdir()), secret.read_bytes()) == ([secret], before)
