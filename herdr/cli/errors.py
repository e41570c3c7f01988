"""Failures that are reported as plain text. One in the API's shape is a `HerdrError`."""


class Usage(Exception):
    """The command line is wrong: exit status 2."""


class Failure(Exception):
    """The command could not do its job: exit status 1."""
