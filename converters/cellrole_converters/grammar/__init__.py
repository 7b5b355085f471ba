"""How people write numbers, dates, missing values and footnotes. Both the features and the tables read text by it."""
