"""The window networks of Dinarelli et al. (2017), which differ in how they model label dependencies."""
