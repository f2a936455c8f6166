"""What every layer shares: records, results, errors, model folders and scores."""
