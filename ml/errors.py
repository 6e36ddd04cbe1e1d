"""Failures that a user can act on. The message is shown as it is, so it names the cause in plain words."""


class OnsceneError(Exception):
    pass


class BadVideo(OnsceneError):
    """The file cannot be read as video."""


class BadOptions(OnsceneError):
    """The labels, rate or calibration cannot be used."""


class ModelUnavailable(OnsceneError):
    """The model is unknown, or its weights cannot be fetched or run here."""


class BadDataSet(OnsceneError):
    """The examples cannot be found, or are too few to learn from."""
