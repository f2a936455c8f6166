"""Posts and labelled records; reading and writing dumps and data sets."""
