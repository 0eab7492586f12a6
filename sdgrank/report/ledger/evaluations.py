"""Evaluations in the plain form: one row for each generator, data set and run."""

from sdgrank.ranking.evaluations import Evaluations
from sdgrank.tables.scores.write import plain_table


def to_csv(evaluations: Evaluations) -> str:
    return plain_table(evaluations).to_csv()
