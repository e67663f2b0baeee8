"""The two papers' procedures for human raters: sheets to hand out, and what is computed from the filled ones."""
