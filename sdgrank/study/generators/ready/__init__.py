"""The ready generators. They run in their library's environment, where sdgrank is not installed.

So nothing here imports the rest of sdgrank, and all of it runs on Python 3.9.
"""
