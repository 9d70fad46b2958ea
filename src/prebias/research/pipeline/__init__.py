"""The config, and what follows from it. Quick to import: no numerical library loads here."""
