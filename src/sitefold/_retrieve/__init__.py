"""One URL: policy, the choice of representation, fetch, extract."""
