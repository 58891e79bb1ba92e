"""File access, caching, kernels, threads and progress reporting, independent of loanwords."""
