"""Linked tables from the top down: each person, how many rows they have, and then those rows.

A row is drawn from its ancestors' columns and from the row before it. Tables that are nobody's,
such as a list of drugs, stay as they are, and a link to one is drawn as a category.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..job import LinkedJob, Part, Rows
from .columns import Coded, Column, Pair, draw_columns
from .trees import Settings

FEWEST_DONORS = 3000
"""Each place in a sequence learns from the real rows nearest to it, at least this many."""


@dataclass
class _Drawn:
    """A table that is done. Each pair holds what is real and what is synthetic."""

    context: list[Pair]
    """Its columns and those of its ancestors."""
    counts: dict[str, Column]
    """By child table, how many rows each synthetic row has there."""
    ancestors: dict[str, Pair]
    """By table, itself included, the row there that each row belongs to."""


class Families:
    def __init__(self, job: LinkedJob, settings: Settings) -> None:
        self._tables, self._people, self._settings = job.tables, job.people, settings
        self._drawn: dict[str, _Drawn] = {}
        # Of each table below the people, the link along which it is drawn: to the nearest parent.
        self._owning: dict[str, str] = {}
        depths = {job.people: 0}
        for name, part in job.tables.items():
            choices = [
                (np.mean(part.links[link] >= 0), depths[parent], link)
                for link, parent in part.parents.items()
                if parent in depths
            ]
            if choices:
                _, depth, self._owning[name] = max(choices)
                depths[name] = depth + 1

    def draw(self) -> dict[str, Part]:
        return {name: it if it.is_lookup else self._draw(name) for name, it in self._tables.items()}

    def _draw(self, name: str) -> Part:
        part, owning = self._tables[name], self._owning.get(name)
        coded = Coded(part.frame, part.categorical)
        others = [link for link in part.links if link != owning]
        children = [it for it in self._owning if self._tables[it].parents[self._owning[it]] == name]
        real = [
            *(self._link_column(part, link) for link in others),
            *coded.columns,
            *(self._child_counts(it, len(part.frame)) for it in children),
        ]
        if owning is None:
            made, size = draw_columns(real, len(part.frame), self._settings), len(part.frame)
            links, context, ancestors = {}, [], {}
        else:
            parent = self._drawn[part.parents[owning]]
            counts = np.nan_to_num(parent.counts[name]).round().astype(np.intp)
            above = Pair(part.links[owning], np.repeat(np.arange(len(counts)), counts))
            context = [_taken(it, above) for it in parent.context]
            ancestors = {table: _taken(it, above) for table, it in parent.ancestors.items()}
            made = self._sequences(part, real, above, context, ancestors[self._people].real)
            links, size = {owning: above.synthetic}, len(above.synthetic)
        ancestors[name] = Pair(np.arange(len(part.frame)), np.arange(size))
        for at, link in enumerate(others):
            links[link] = self._link(part, link, made[at], ancestors)
        context += map(Pair, real, made)
        numbers = {it: made[at - len(children)] for at, it in enumerate(children)}
        self._drawn[name] = _Drawn(context, numbers, ancestors)
        return Part(coded.frame(made[len(others) :], size), links)

    def _child_counts(self, child: str, parents: int) -> Column:
        rows = self._tables[child].links[self._owning[child]]
        return np.bincount(rows[rows >= 0], minlength=parents).astype(float)

    def _sequences(
        self, part: Part, real: list[Column], above: Pair, context: list[Pair], owners: Rows
    ) -> list[Column]:
        """Every parent's first row, then every second one, and so on."""
        ordering = [part.frame[part.order].to_numpy()] if part.order else []
        rows = np.lexsort([*(pd.factorize(it, sort=True)[0] for it in ordering), above.real])
        rows = rows[above.real[rows] >= 0]
        place = Pair(_places(above.real[rows]), _places(above.synthetic))
        to_come = Pair(*(_places(-it[::-1])[::-1] for it in (above.real[rows], above.synthetic)))
        made = [np.empty(len(above.synthetic), it.dtype) for it in real]
        for step in range(place.synthetic.max(initial=-1) + 1):
            near, wanted = _nearest(place.real, step), np.flatnonzero(place.synthetic == step)
            donors = Pair(rows[near], wanted)
            given = [_taken(it, donors) for it in context]
            if step:
                given += [
                    _taken(it, Pair(rows[near - 1], wanted - 1)) for it in map(Pair, real, made)
                ]
                given += [_taken(it, Pair(near, wanted), float) for it in (place, to_come)]
            columns = [it[donors.real] for it in real]
            drawn = draw_columns(columns, len(wanted), self._settings, given, owners[donors.real])
            for at, column in enumerate(drawn):
                made[at][wanted] = column
        return made

    def _link_column(self, part: Part, link: str) -> Column:
        """A link to a table that is drawn anew is drawn only as being there or not. 0 is empty."""
        rows = part.links[link]
        return (rows >= 0).astype(np.intp) if part.parents[link] in self._drawn else rows + 1

    def _link(self, part: Part, link: str, drawn: Column, ancestors: dict[str, Pair]) -> Rows:
        """It leads to an ancestor or to a row of the same person, if the real links mostly do."""
        table, real = part.parents[link], part.links[link]
        if table not in self._drawn:
            return np.asarray(np.maximum(drawn - 1, -1))
        theirs, is_set = self._drawn[table].ancestors, real >= 0
        shared = next(
            (
                it
                for it in reversed(ancestors)
                if it in theirs
                and 2 * np.sum(is_set & (theirs[it].real[real] == ancestors[it].real))
                > is_set.sum()
            ),
            None,
        )
        groups = theirs[shared].synthetic if shared else 0 * theirs[table].synthetic
        wanted = ancestors[shared].synthetic if shared else 0 * drawn
        # Rows are made in the order of their ancestors, so `groups` is sorted.
        first, last = np.searchsorted(groups, wanted), np.searchsorted(groups, wanted, "right")
        chosen = self._settings.chance.integers(first, np.maximum(last, first + 1))
        return np.where((drawn > 0) & (first < last), chosen, -1)


def _taken(pair: Pair, rows: Pair, kind: type | None = None) -> Pair:
    return Pair(
        np.asarray(pair.real[rows.real], kind), np.asarray(pair.synthetic[rows.synthetic], kind)
    )


def _places(parents: Rows) -> Rows:
    """Each row's place among those of its parent. `parents` is sorted."""
    return np.arange(len(parents)) - np.searchsorted(parents, parents)


def _nearest(places: Rows, step: int) -> Rows:
    """First rows learn only from first rows, which have none before them."""
    candidates = np.flatnonzero((places == 0) == (step == 0))
    apart = np.abs(places[candidates] - step)
    most = min(FEWEST_DONORS, len(apart)) - 1
    return np.asarray(candidates[apart <= np.partition(apart, most)[most]])
