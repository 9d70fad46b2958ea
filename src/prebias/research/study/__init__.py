"""The study of Schneider et al. (2019): splits, training and correlations."""
