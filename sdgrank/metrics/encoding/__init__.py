"""Records as arrays, by rules learnt from the real table, and the counts that metrics share."""
