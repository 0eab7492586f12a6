"""What a study leaves: the result store, the table, a summary and any kept files."""
