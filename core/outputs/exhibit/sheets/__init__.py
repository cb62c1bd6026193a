"""One module a sheet. Each gives None where it has nothing to show, and fewer words where `brief`."""
