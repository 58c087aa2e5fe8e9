"""Comparing segmenters: on one essay, against gold, or by judgement."""
