"""The data of other speech toolkits and corpora."""
