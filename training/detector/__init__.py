"""The crack detector: its training data, MMD-DANN and its relatives, and export to a bundle."""
