"""The papers' tables: which runs they need, how those are run and stored, and how they are shown and judged."""
