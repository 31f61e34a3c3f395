"""Desktop windows. Only imported when there is a desktop."""
