# The works that a methods paragraph may cite, by the short form that it uses.
Huang et al. 2006: >-
  Huang, Zhu and Siew (2006). Extreme learning machine: theory and applications. Neurocomputing 70, 489–501.
Chang and Lin 2011: >-
  Chang and Lin (2011). LIBSVM: a library for support vector machines. ACM Transactions on Intelligent Systems and Technology 2(3), 27.
Marquardt 1963: >-
  Marquardt (1963). An algorithm for least-squares estimation of nonlinear parameters. Journal of the Society for Industrial and Applied Mathematics 11(2), 431–441.
Kingma and Ba 2015: >-
  Kingma and Ba (2015). Adam: a method for stochastic optimization. International Conference on Learning Representations.
Hochreiter and Schmidhuber 1997: >-
  Hochreiter and Schmidhuber (1997). Long short-term memory. Neural Computation 9(8), 1735–1780.
Rasmussen and Williams 2006: >-
  Rasmussen and Williams (2006). Gaussian Processes for Machine Learning. MIT Press.
Friedman 2001: >-
  Friedman (2001). Greedy function approximation: a gradient boosting machine. Annals of Statistics 29(5), 1189–1232.
Nadeau and Bengio 2003: >-
  Nadeau and Bengio (2003). Inference for the generalization error. Machine Learning 52, 239–281.
Holm 1979: >-
  Holm (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics 6(2), 65–70.
Mirjalili et al. 2014: >-
  Mirjalili, Mirjalili and Lewis (2014). Grey wolf optimizer. Advances in Engineering Software 69, 46–61.
Joshi and Arora 2017: >-
  Joshi and Arora (2017). Enhanced grey wolf optimization algorithm for global optimization. Fundamenta Informaticae 153(3), 235–264.
Kennedy and Eberhart 1995: >-
  Kennedy and Eberhart (1995). Particle swarm optimization. IEEE International Conference on Neural Networks, 1942–1948.
Heidari et al. 2019: >-
  Heidari et al. (2019). Harris hawks optimization: algorithm and applications. Future Generation Computer Systems 97, 849–872.
Mirjalili et al. 2017: >-
  Mirjalili et al. (2017). Salp swarm algorithm: a bio-inspired optimizer for engineering design problems. Advances in Engineering Software 114, 163–191.
Faramarzi et al. 2020: >-
  Faramarzi et al. (2020). Marine predators algorithm: a nature-inspired metaheuristic. Expert Systems with Applications 152, 113377.
Tu et al. 2021: >-
  Tu et al. (2021). The colony predation algorithm. Journal of Bionic Engineering 18, 674–710.
Holland 1992: >-
  Holland (1992). Genetic algorithms. Scientific American 267(1), 66–73.
Simon 2008: >-
  Simon (2008). Biogeography-based optimization. IEEE Transactions on Evolutionary Computation 12(6), 702–713.
Storn and Price 1997: >-
  Storn and Price (1997). Differential evolution: a simple and efficient heuristic for global optimization over continuous spaces. Journal of Global Optimization 11, 341–359.
