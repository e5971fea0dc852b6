"""The regression systems of Stanovsky et al. (2017): one linear SVR, three sets of features."""
