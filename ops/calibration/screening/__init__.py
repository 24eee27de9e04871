"""The games and the trials of the screening's baseline: `python -m ops.calibration.screening`."""
