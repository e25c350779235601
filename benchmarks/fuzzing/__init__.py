"""Seeded fuzzing of the readers that this project wrote. The tests run the first few seeds."""
