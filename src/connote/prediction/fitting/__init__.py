"""Learning the weights from published judgments. `tools/fit_prediction.py` runs it."""
