# One job of a sweep that Hydra's submitit launcher runs: the number of the point to finish.
defaults:
  - _self_
  - override hydra/hydra_logging: none
  - override hydra/job_logging: none

number: 0
hydra:
  output_subdir: null
