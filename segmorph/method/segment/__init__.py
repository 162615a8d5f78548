"""Step 1: segmentation of training forms into a stem and tagged segments."""
