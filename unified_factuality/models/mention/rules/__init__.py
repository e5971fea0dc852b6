"""The rule system: TruthTeller's method (Lotan et al. 2013) over a PropS-like tree."""
