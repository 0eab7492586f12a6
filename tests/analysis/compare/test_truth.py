import pytest

ORDER = ["mice_lr", "mpom", "clgp", "im", "mice_lr_desc", "bn", "mice_dt", "mc_medgan"]
PLACES = list(enumerate(ORDER, start=1))


def agreement(run, paper, text, status=0):
    (paper / "truth.csv").write_text(text)
    told = run("compare", "--truth", "truth.csv", "--format", "json", status=status)
    return told.said if status else told.json()["truth"]


@pytest.mark.parametrize(
    "text",
    [
        "generator,rank\n" + "".join(f"{name},{place}\n" for place, name in PLACES),
        "Our panel\n\nPlace;Model\n" + "".join(f"{n},0;{name.upper()}\n" for n, name in PLACES),
        "purpose,generator,rank\n" + "".join(f"A,{name},{place}\n" for place, name in PLACES),
        "generator,score\n" + "".join(f"{name},{9 - place}\n" for place, name in PLACES),
        "generator,A\n" + "".join(f"{name},{place}\n" for place, name in PLACES),
        f"{','.join(ORDER)}\n1,2,3,4,5,6,7,8\n",
        "\n".join(ORDER),
        "\n".join(["generator", *ORDER]),
    ],
)
def test_each_layout_gives_the_same_ranking(run, paper, text):
    found = agreement(run, paper, text)["A"]
    assert (found["tau"], found["rho"], found["generators"]) == (1, 1, 8)


def test_veeraragavan_table_ix_as_printed(run, paper):
    rows = ["A,1,2,3,4,5,6,7,8", "B,2,1,2,7,5,6,2,8", "C,2,5,6,1,6,4,8,3"]
    text = f"Purpose,{','.join(ORDER)}\n" + "".join(f"Purpose {row}\n" for row in rows)
    found = agreement(run, paper, text)
    # The paper splits a true tie in C: one of its 27 ordered pairs.
    assert [found[it]["tau"] for it in "ABC"] == pytest.approx([1, 1, (26 / 27) ** 0.5])
    assert found["A"]["baselines"]["min_max"]["tau"] == pytest.approx(9 / 14)


def test_our_own_csv_agrees_with_itself(run, paper):
    found = agreement(run, paper, run("rank", "--format", "csv").stdout)
    assert [found[it]["tau"] for it in "ABC"] == [1, 1, 1]


def test_a_partial_ranking_says_what_it_covers(run, paper):
    found = agreement(run, paper, "purpose,generator,rank\nA,bn,1\nA,mpom,2\nA,im,\n")
    assert (found["A"]["tau"], found["A"]["generators"]) == (-1, 2)
    assert found["B"]["undefined"]["tau"] == "the given ranking does not cover this purpose"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "generator,rank\nbn,1\nmpon,2\n",
            'Row 3: there is no generator "mpon". Did you mean "mpom',
        ),
        ("purpose,generator,rank\nAA,bn,1\n", 'no purpose "AA". Did you mean "A"?'),
        ("generator,rank\nbn,1\nbn,2\n", 'Row 3 gives "bn" a second place'),
        ("generator,rank\nbn,1\nim,best\n", '"best" is not a number'),
        ("generator,colour\nbn,1\nim,2\n", "Give the columns `generator` and `rank`"),
        ("", "empty"),
    ],
)
def test_a_wrong_file_is_refused_with_the_place_and_the_mend(run, paper, text, words):
    assert words in agreement(run, paper, text, status=1)
