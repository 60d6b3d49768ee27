"""Pure functions that find signs of trouble in a text, or in how it was written."""
