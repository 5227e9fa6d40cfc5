"""The Words page: recordings of dictionaries, and sentences and steerings on demand."""
