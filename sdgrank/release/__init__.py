"""What a release rests on: a project's files, held against each other, and what they support."""
