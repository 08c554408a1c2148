c1: 1.49  # pull towards the particle's own best point
c2: 1.49  # pull towards its neighbourhood's best point
stall_iterations: null  # stop after this many iterations without progress; MATLAB uses 20
stall_tolerance: 1.0e-6  # a relative gain up to this counts as no progress
