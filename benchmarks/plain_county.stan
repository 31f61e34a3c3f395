// The published county model as one would first write it: uncentred covariates and a clamp.
data {
  int N;
  int K;
  matrix[N, K] X;
  array[N] int y;
}
parameters {
  real alpha;
  vector[K] beta;
}
model {
  alpha ~ normal(3, 0.3);
  beta ~ normal(0, 0.2);
  y ~ poisson_log(fmin(alpha + X * beta, 6.7));
}
