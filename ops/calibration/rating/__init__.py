"""The fit of the rating estimate: `python -m ops.calibration.rating FILES…`."""
