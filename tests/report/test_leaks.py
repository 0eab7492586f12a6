from sdgrank.ranking.leak_verdict import Finding, LeakVerdict
from sdgrank.report.leaks import grouped


def test_the_worst_comes_first_and_like_verdicts_share_the_largest_limit():
    verdicts = {
        "a": LeakVerdict(Finding.NONE_FOUND, limit=12),
        "b": LeakVerdict(Finding.FOUND, people=3),
        "c": LeakVerdict(Finding.NONE_FOUND, limit=15),
        "d": LeakVerdict(Finding.NOT_TESTED),
        "e": LeakVerdict(Finding.FOUND, people=90),
    }
    assert grouped(verdicts) == [*((it, verdicts[it]) for it in "ebd"), ("a and c", verdicts["c"])]
