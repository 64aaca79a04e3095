"""Makes the weights of quell's learned a priori SNR estimator. docs/learned.md describes it."""
