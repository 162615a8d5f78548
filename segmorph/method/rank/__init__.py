"""Step 5: ranking of candidate forms, and calibration of their probabilities."""
