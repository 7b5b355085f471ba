"""How people write numbers, dates, missing values and footnotes. Features and tables both read text by it."""
