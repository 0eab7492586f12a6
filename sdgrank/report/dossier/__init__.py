"""The dossier: one module for each chapter, written once for HTML, Markdown and the terminal."""
