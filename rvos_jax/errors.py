"""Errors that the user can act on. Each message is one line naming a cause."""


class RvosError(Exception):
  """The base of every error that `rvos` prints without a traceback."""


class InputError(RvosError, ValueError):
  """A video, sentence, prompt, option or data set cannot be used."""


class WeightsError(RvosError):
  """A model cannot be fetched, or its files do not fit it."""


class OutputError(RvosError):
  """Results cannot be written where they were asked for."""


class TrainingError(RvosError):
  """A training run has diverged."""
