c1: 1.5  # pull towards the particle's own best point
c2: 2.0  # pull towards the swarm's best point
inertia: damped  # damped: 0.99^t; linear: from 0.9 to 0.4 over the budget
synchronous: false  # true moves the whole swarm in one batch, which is faster
