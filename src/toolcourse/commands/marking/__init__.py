"""`toolcourse check`: find whose each notebook is, run a copy of it, and report the verdicts."""
