"""Finding the posts that an asker is looking for: in an index, or among one another."""
