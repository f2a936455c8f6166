"""The defaults that commands and the API share, apart so that `--help` imports nothing heavy."""

THRESHOLD = 0.4  # the probability from which a pair is reported
NEIGHBOURS = 10  # of each question, that are considered
EFFORT = 0.5  # how many long shots are judged, for each question
MATCHES = 5  # that a search gives
EPOCHS = 2
LEARNING_RATE = 1e-3
