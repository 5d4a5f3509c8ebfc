"""Learners that Weka does not train: LightGBM's boosted trees, and a ridge logistic regression.

Their models are written into Weka's own classes, and predict the same there. Only a blend's members can be of them.
"""
