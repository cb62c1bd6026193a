"""An exhibit's sheets. Each is None where it has nothing to show, and has fewer words where `brief`."""
