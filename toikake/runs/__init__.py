"""Running one step over whole dumps: reading, workers, rejects, output and resuming."""
