"""The stage runner and the recipes' stages."""
