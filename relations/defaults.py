"""The defaults that commands and the API share, apart so that `--help` imports nothing heavy."""

FOUND = 0.5  # the relevance from which a match is more likely right than not
NEARLY_CERTAIN = 0.9  # the score from which `--unique` drops a post
THRESHOLD = 0.3  # the score from which a pair is reported; lower gains no F1 to speak of
MATCHES = 5  # that a search gives
# Posts fetched for a question by vector, and as many by words. A duplicate is near the top, while
# the answer to a loosely worded query may not be.
NEIGHBOURS, SEARCH_NEIGHBOURS = 6, 20
EFFORT = 0.03  # how many long shots are judged, for each question
EPOCHS = 2
TUNING_PAIRS = 4_000  # that `index tune` shows: about two minutes of one core
FAQ_ENTRIES = 50
