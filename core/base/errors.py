"""The two ways in which work stops early."""


class InputError(Exception):
    """Input was refused. The message names the cause and the remedy."""


class EntryNotTakenInError(InputError):
    """A reviewer's entry was saved, but the review could not be brought up to date with it."""


class DifferentSiteError(InputError):
    """One site's decisions were about to be carried to the review of another."""


class CancelledError(Exception):
    """The user cancelled the work."""
