"""Requests, paradigms, letter case, phrases and the model file, around any system."""
