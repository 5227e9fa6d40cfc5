"""Programs that make the shipped files again, or run before the installation. None of this is in the package."""
