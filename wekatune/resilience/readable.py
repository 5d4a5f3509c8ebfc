"""Which learners give a model that a person can read. Weka does not record this."""

READABLE = {
    *("DecisionStump", "J48", "REPTree"),
    *("DecisionTable", "JRip", "OneR", "PART", "ZeroR"),
    *("Logistic", "NaiveBayes", "SimpleLogistic"),
}
"""Their model is one tree, one list of rules or one table."""
