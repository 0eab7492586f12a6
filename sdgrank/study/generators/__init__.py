"""From a generator's entry to a command, and what its output depends on."""
