"""The spec's `analyses`: regression models, fitted on the real table and on each synthetic one."""
