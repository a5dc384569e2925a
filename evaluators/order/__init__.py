"""The project's own model of what comes before what."""
