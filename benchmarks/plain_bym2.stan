// Poisson BYM2 in its usual form: non-centred effects and a soft sum-to-zero constraint.
data {
  int N;
  int E;
  array[E] int first;
  array[E] int second;
  array[N] int y;
  vector[N] log_exposure;
  real scaling;
}
parameters {
  real intercept;
  real<lower=0> sigma;
  real<lower=0, upper=1> rho;
  vector[N] u;
  vector[N] v;
}
model {
  y ~ poisson_log(log_exposure + intercept + sigma * (sqrt(rho / scaling) * u + sqrt(1 - rho) * v));
  target += -0.5 * dot_self(u[first] - u[second]);
  sum(u) ~ normal(0, 0.001 * N);
  v ~ std_normal();
  intercept ~ normal(0, 5);
  sigma ~ std_normal();
}
