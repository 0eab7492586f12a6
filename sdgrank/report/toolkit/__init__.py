"""What all reports are made of: blocks, markup, the terminal and HTML pages."""
