"""Programs that make the shipped files again. None of this is in the package."""
