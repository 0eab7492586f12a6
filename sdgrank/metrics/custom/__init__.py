"""The user's own metrics: functions of DataFrames, from Python, a file or an installed package."""
