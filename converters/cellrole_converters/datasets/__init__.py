"""Many tables as one data set.

A `collection` takes in sheets, and counts each file once. `combining` then finds a data set for each template, or
`schemas` makes the one that the user has asked for. Either gives a `data_set`, which `checks` holds against the totals.
"""
