"""Running a job in the background."""
