"""The chain recogniser of Caubrière et al. (2020), trained and run by Kaldi's programs."""
