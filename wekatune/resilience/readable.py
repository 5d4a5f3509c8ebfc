"""Which learners give a model that a person can read. Weka does not record this."""

_ONE_TREE = {"DecisionStump", "J48", "REPTree"}
_ONE_LIST_OF_RULES = {"DecisionTable", "JRip", "OneR", "PART", "ZeroR"}
_ONE_TABLE_OF_NUMBERS = {"Logistic", "NaiveBayes", "SimpleLogistic"}

READABLE = _ONE_TREE | _ONE_LIST_OF_RULES | _ONE_TABLE_OF_NUMBERS
