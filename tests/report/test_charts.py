from wekatune.report.render.charts import RankDiagram, shortened


def test_bars_join_the_longest_spans():
    assert RankDiagram({"a": 1, "b": 1.5, "c": 2, "d": 2.75, "e": 5}, 1).groups == [(1, 2), (2, 2.75)]


def test_labels_stay_distinct_when_they_are_shortened():
    differing_at_the_end = ["AdaBoostM1 -W J48 -- -C 0.1", "AdaBoostM1 -W J48 -- -C 0.2", "J48"]
    assert shortened(differing_at_the_end, 18) == ["AdaBoost…-- -C 0.1", "AdaBoost…-- -C 0.2", "J48"]
    differing_in_the_middle = [f"{'a' * 30}{middle}{'z' * 30}" for middle in "123"]
    assert len(set(shortened(differing_in_the_middle, 18))) == 3
