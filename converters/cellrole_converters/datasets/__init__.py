"""Many tables as one data set."""
