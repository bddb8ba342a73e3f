"""The stages that train the calibrated score, set its thresholds and measure it."""
