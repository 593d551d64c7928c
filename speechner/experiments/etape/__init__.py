"""The experiments of Caubrière et al. (2020), on ETAPE or on any corpus in its formats."""
