"""What a metric function receives."""

from dataclasses import dataclass, field, replace

from sdgrank.metrics.cache import Cache
from sdgrank.metrics.encoding.table import Table
from sdgrank.metrics.metric import Cause, Need, UndefinedError
from sdgrank.spec.model import Model, Points, Spec
from sdgrank.tables.microdata.roles import Roles

ALPHA = 0.01
"""How often the leak tests together may accuse an honest table. A study shares it among runs."""


@dataclass(frozen=True, eq=False)
class RealData:
    """All that is the same for every synthetic table. Roles are spelled as the columns are."""

    real: Table
    held_out: Table | None
    roles: Roles
    seed: int
    holdout_fault: str | None = None
    """Why the holdout that was given cannot serve as one."""
    spec: Spec | None = None
    """For its analyses and rules."""
    alpha: float = ALPHA
    cache: Cache = field(default_factory=Cache, init=False, repr=False)

    @property
    def holdout(self) -> Table:
        if self.held_out is None:
            raise UndefinedError(self.holdout_fault or f"needs {Need.HOLDOUT}", Cause.NEEDS_INPUT)
        return self.held_out

    @property
    def target(self) -> int:
        if self.roles.target is None:
            raise UndefinedError(f"needs {Need.TARGET}", Cause.NEEDS_INPUT)
        return self.real.names.index(self.roles.target)

    @property
    def on_scale(self) -> bool:
        """Whether the spec takes reference rows as the anchors of its scale."""
        return self.spec is not None and self.spec.method.points is Points.SCALE

    def lacks(self, needs: tuple[Need, ...]) -> list[Need]:
        """Those of a metric's needs that these inputs do not meet, in any one table."""
        if (database := self.real.database) is not None:
            unmet = {Need.ORDER} - {Need.ORDER for it in database.roles.values() if it.order}
            of_tables = tuple(
                it for it in needs if it not in (Need.PERSON, Need.ORDER, Need.DATABASE)
            )
            tables = (
                replace(self, real=it, roles=database.roles[name])
                for name, it in database.tables.items()
            )
            return [
                *min((it.lacks(of_tables) for it in tables), key=len),
                *unmet.intersection(needs),
            ]
        has_target = self.roles.target is not None
        numeric_target = has_target and self.real.columns[self.target].is_numeric
        analyses = self.spec.analyses.values() if self.spec else ()
        met = {
            Need.ANALYSIS: analyses,
            Need.SURVIVAL_ANALYSIS: any(it.model is Model.COX for it in analyses),
            Need.RULE: self.spec and self.spec.rules,
            Need.THREE_COLUMNS: len(self.real.columns) > 2,
            Need.HOLDOUT: self.held_out is not None or self.holdout_fault is not None,
            Need.TARGET: has_target,
            Need.CLASS_TARGET: has_target and not numeric_target,
            Need.NUMERIC_TARGET: numeric_target,
            Need.QUASI_IDENTIFIERS: self.roles.quasi_identifiers,
            Need.SENSITIVE: self.roles.sensitive,
            Need.PROTECTED: self.roles.protected,
            Need.NUMERIC_COLUMN: self.real.numeric,
            Need.CATEGORICAL_COLUMN: self.real.categorical,
            Need.TWO_COLUMNS: len(self.real.columns) > 1,
            Need.PERSON: self.roles.person,
            Need.ORDER: self.roles.person and self.roles.order,
            Need.DATABASE: False,
            Need.STUDY: False,
        }
        return [need for need in needs if not met[need]]


@dataclass(frozen=True, eq=False)
class Comparison:
    """One synthetic table beside the real data. Every table has at least one row."""

    real_data: RealData
    synthetic: Table
    cache: Cache = field(default_factory=Cache, init=False, repr=False)

    @property
    def real(self) -> Table:
        return self.real_data.real

    @property
    def holdout(self) -> Table:
        return self.real_data.holdout

    @property
    def roles(self) -> Roles:
        return self.real_data.roles

    @property
    def seed(self) -> int:
        return self.real_data.seed
