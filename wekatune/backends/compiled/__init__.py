"""J48, and AdaBoostM1 over it, in compiled code that gives Weka's predictions to the last bit."""
