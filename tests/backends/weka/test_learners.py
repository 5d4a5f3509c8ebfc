import pytest

from tests.support import weka_classes
from wekatune.backends.weka import learners
from wekatune.backends.weka.jvm import java
from wekatune.core.errors import InputError
from wekatune.core.learner import join_words, split_words, without_packages


def test_short_names_resolve_and_option_order_does_not_matter():
    learner = learners.parse("AdaBoostM1 -W J48 -Q -I 5 -- -M 3")
    assert str(learner) == "weka.classifiers.meta.AdaBoostM1 -I 5 -Q -W weka.classifiers.trees.J48 -- -M 3"
    assert learner == learners.parse('meta.AdaBoostM1 -I 5 -Q -W "J48 -M 3"')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("RandomForrest", "Did you mean RandomForest"),
        ("J48 -c 0.1", "Did you mean -C"),
        ("J48 -C", "needs a value"),
        ("AdaBoostM1 -W J48 -C 0.1", "follow `--`"),
        ("java.lang.String", "have a classifier"),
        ("a", "have a classifier a"),
        ("", "empty"),
    ],
)
def test_mistakes_are_refused_with_the_near_match(text, message):
    with pytest.raises(InputError, match=message):
        learners.parse(text)


def test_every_classifier_reads_back_its_own_default_options():
    names = weka_classes("weka.classifiers.Classifier")
    assert len(names) > 50
    for name in names:
        defaults = [str(word) for word in learners.create(learners.parse(name)).getOptions() if str(word)]
        again = learners.create(learners.parse(join_words([name, *defaults])))
        assert [str(word) for word in again.getOptions() if str(word)] == defaults


def test_settings_reach_base_learners_flags_and_nested_schemes():
    boosted = learners.parse("AdaBoostM1 -Q -W J48").with_setting({"Q": False, "base.C": "0.1", "base.B": True})
    assert boosted.short == "AdaBoostM1 -W J48 -- -B -C 0.1"
    machine = learners.parse('SMO -K "RBFKernel -G 1"').with_setting({"K.G": "0.5"})
    assert learners.create(machine).getKernel().getGamma() == 0.5


def test_quoting_agrees_with_weka():
    words = ["-B", 'SMO -K "Puk -O 1"', "back\\slash here", "plain"]
    assert [str(word) for word in java("weka.core.Utils").splitOptions(join_words(words))] == words
    assert split_words(str(java("weka.core.Utils").joinOptions(words))) == words


@pytest.mark.parametrize(
    ("text", "inner"),
    [
        ("SMO -K PolyKernel", "supportVector.PolyKernel"),
        ('SMO -K "PolyKernel -E 2"', "supportVector.PolyKernel"),
        ("FilteredClassifier -F StringToWordVector", "attribute.StringToWordVector"),
        ("FilteredClassifier -F supervised.attribute.Discretize", "filters.supervised.attribute.Discretize"),
        (r'Vote -B Logistic -B "SMO -K \"PolyKernel -E 2\""', "supportVector.PolyKernel"),
    ],
)
def test_the_exact_name_of_an_inner_class_wins(text, inner):
    assert any(name.endswith(inner) for name in learners.classes(learners.parse(text)))


@pytest.mark.parametrize(
    "kind", ["filters.Filter", "classifiers.Classifier", "classifiers.bayes.net.search.SearchAlgorithm"]
)
def test_no_two_classes_of_a_kind_are_shown_alike(kind):
    names = weka_classes(f"weka.{kind}")
    assert len(set(map(without_packages, names))) == len(names) > 10
