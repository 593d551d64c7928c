"""The stages that every speech recipe shares."""
