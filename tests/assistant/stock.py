"""Stock lists that the starter doubts, and an assistant that knows that their last line is no record."""

import re
from random import Random

ITEMS = ("Bolts", "Nuts", "Washers", "Rivets", "Hinges", "Clamps", "Springs", "Hooks", "Chains", "Pins", "Rods")
STOCK, FLEET = ["Item", "Bin", "Count", "Weight"], ["Van", "Depot", "Trips", "Miles"]
DOUBTED = (0, 1, 2, 5, 4)  # seeds


def stock_list(seed, names=STOCK, by="by JM"):
    random = Random(seed)
    records = [
        [item, f"R{random.randrange(10, 99)}", random.randrange(100, 900), random.randrange(100, 900)]
        for item in random.sample(ITEMS, 5 + seed % 2)
    ]
    return [names, *records, ["Checked", by, "on Friday"]]


def write(path, rows):
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return path


def last_record(text):
    return int(re.search(r'^(\d+): A="Checked"', text, re.MULTILINE)[1]) - 1


def right_answer(text):
    last = last_record(text)
    return f"A1:D{last},table\nA1:D{last},data\nA1:D1,header\nA{last + 1}:D{last + 1},note"
