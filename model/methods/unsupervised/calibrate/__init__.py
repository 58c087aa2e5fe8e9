"""Chooses the settings in calibration.json. It is run by hand: the product only reads that file."""
