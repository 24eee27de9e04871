"""Explanations in words. Each language but English is one catalogue in `locales/`."""
