"""Find hidden common causes in data."""
