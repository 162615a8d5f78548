"""The default system: segment, order, classify, glue, rank. Start at pipeline.py."""
