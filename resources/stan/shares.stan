// Severity shares. Each row has J log-ratios, against the reference class.
functions {
  // Independent effects of each ratio, and last one that all ratios share (if there are J + 1).
  matrix covariance_root(vector sds, int J) {
    real shared = size(sds) > J ? square(sds[J + 1]) : 0;
    return cholesky_decompose(add_diag(rep_matrix(shared, J, J), square(sds[1:J])));
  }
}
data {
  int<lower=0, upper=1> of_counts;  // 0 for the log-ratio models
  int N;
  int J;
  int P;
  int A;  // areas, or 0
  int T;  // time steps, or 0
  int S;  // standard deviations per level
  matrix[N, P] X;
  matrix[N, J] y;  // the counts without the reference class, or the log-ratios
  vector[N] total;
  array[N] int area;
  array[N] int step;
  vector[max(T - 1, 0)] gaps;
  matrix[P, P] column_precision;
  matrix[J, J] ratio_precision;
  vector[2] log_sd_prior;
  vector[2] persistence_prior;
  // A linear change of variables, which leaves the model as it is and speeds up the sampler.
  vector[P * J] beta_centre;
  matrix[P * J, P * J] beta_root;
}
transformed data {
  int levels = 1 + (A > 0) + (T > 0);
}
parameters {
  vector[P * J] beta_raw;
  matrix[S, levels] log_sd;  // rows, then areas, then time
  vector[T > 0] persistence;  // logit of the correlation between neighbouring steps
  matrix[of_counts * N, J] row_raw;
  matrix[A, J] area_raw;
  matrix[T, J] time_raw;
}
transformed parameters {
  matrix[P, J] beta = to_matrix(beta_centre + beta_root * beta_raw, P, J);
  matrix[A, J] area_effect;
  matrix[T, J] time_effect;
  if (A > 0) {
    area_effect = area_raw * covariance_root(exp(log_sd[:, 2]), J)';
  }
  if (T > 0) {
    vector[T - 1] kept = exp(gaps * log_inv_logit(persistence[1]));
    matrix[T, J] walk = time_raw;
    for (t in 2:T) {
      walk[t] = kept[t - 1] * walk[t - 1] + sqrt(1 - square(kept[t - 1])) * time_raw[t];
    }
    time_effect = walk * covariance_root(exp(log_sd[:, levels]), J)';
  }
}
model {
  matrix[J, J] root = covariance_root(exp(log_sd[:, 1]), J);
  matrix[N, J] eta = X * beta;
  target += -0.5 * trace_gen_quad_form(ratio_precision, column_precision, beta);
  if (of_counts) {
    eta += row_raw * root';
    if (A > 0) {
      eta += area_effect[area];
    }
    if (T > 0) {
      eta += time_effect[step];
    }
    // The multinomial, for all rows at once.
    target += sum(y .* eta) - dot_product(total, log1p(exp(eta) * rep_vector(1, J)));
    to_vector(log_sd) ~ normal(log_sd_prior[1], log_sd_prior[2]);
    persistence ~ normal(persistence_prior[1], persistence_prior[2]);
    to_vector(row_raw) ~ std_normal();
    to_vector(area_raw) ~ std_normal();
    to_vector(time_raw) ~ std_normal();
  } else {
    // The shared effect is integrated out. Gamma(1, 1) on each precision, with its Jacobian.
    target += -0.5 * dot_self(to_vector(mdivide_left_tri_low(root, (y - eta)')))
              - N * sum(log(diagonal(root)));
    target += sum(-2 * log_sd - exp(-2 * log_sd));
  }
}
