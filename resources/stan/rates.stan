// Counts with covariates, exposure, BYM2 area effects and an autoregressive time effect.
//
// The coefficients and effects are sampled as standardised distances from a rough fit (the
// guess_ data). That is a change of variables with its Jacobian: it changes how fast the chains
// mix, whether counts are small or large, and not the posterior.
data {
  int<lower=1> N;
  int<lower=1> K;
  array[N] int<lower=0> y;
  matrix[N, K] X;
  vector[N] log_exposure;
  int<lower=0, upper=1> negative_binomial;
  int<lower=0, upper=1> clamped;
  real max_log_count;

  vector[K] prior_mean;
  vector<lower=0>[K] prior_sd;
  real<lower=0> extra_scale;
  real<lower=0> area_scale;
  real<lower=0> time_scale;

  int<lower=0> A;  // Areas. The first L have neighbours, and are sorted by component.
  int<lower=0, upper=A> L;
  array[A > 0 ? N : 0] int<lower=1, upper=A> area;
  int<lower=0> C;
  array[C] int<lower=2> component_size;
  vector<lower=0>[L] scaling;
  int<lower=0> E;
  array[E] int<lower=1, upper=L> first;
  array[E] int<lower=1, upper=L> second;

  int<lower=0> T;
  array[T > 0 ? N : 0] int<lower=1, upper=T> period;
  vector<lower=0>[max(T - 1, 0)] gap;

  vector[K] guess_beta;
  matrix[K, K] guess_root;
  vector<lower=0>[N] guess_precision;  // Each row as a normal observation of its log rate.
  vector[N] guess_pull;  // That observation times its precision.
}
transformed data {
  vector[A] area_precision = rep_vector(0, A);
  vector[A] area_pull = rep_vector(0, A);
  matrix[A, K] area_x = rep_matrix(0, A, K);
  vector[T] time_precision = rep_vector(0, T);
  vector[T] time_pull = rep_vector(0, T);
  matrix[T, K] time_x = rep_matrix(0, T, K);
  vector[N] counts = to_vector(y);
  vector[L] unscale = inv_sqrt(scaling);
  for (n in 1:N) {
    if (A > 0) {
      area_precision[area[n]] += guess_precision[n];
      area_pull[area[n]] += guess_pull[n];
      area_x[area[n]] += guess_precision[n] * X[n];
    }
    if (T > 0) {
      time_precision[period[n]] += guess_precision[n];
      time_pull[period[n]] += guess_pull[n];
      time_x[period[n]] += guess_precision[n] * X[n];
    }
  }
  vector[T] time_share = time_precision / (sum(time_precision) + 1e-12);
}
parameters {
  vector[K] beta_raw;
  // Nearer zero the density is lost in rounding error, and chains get stuck there.
  array[negative_binomial] real<lower=1e-4> extra_sd;
  array[A > 0] real<lower=0> sigma;
  array[L > 0] real<lower=0, upper=1> rho;
  array[T > 0] real<lower=0> time_sd;
  array[T > 0] real<lower=0, upper=1> persistence;
  vector[L] smooth_raw;
  vector[A] area_raw;
  vector[T] time_raw;
}
transformed parameters {
  vector[K] beta = guess_beta + guess_root * beta_raw;
  vector[L] smooth;  // The scaled ICAR field, which adds up to zero in each component.
  vector[A] area_effect;
  vector[T] time_effect;
  real effects_density = 0;
  {
    real level = 0;
    if (T > 0) {
      vector[T] kept = append_row(0, exp(gap * log(persistence[1])));
      vector[T] own = inv(square(time_sd[1]) * (1 - square(kept)));
      vector[T] total = own + time_precision;
      vector[T] fresh = (time_pull - time_x * beta) ./ total + time_raw .* inv_sqrt(total);
      vector[T] carried = kept .* own ./ total;
      time_effect[1] = fresh[1];
      for (t in 2:T) {
        time_effect[t] = fma(carried[t], time_effect[t - 1], fresh[t]);
      }
      vector[T] step = time_effect - kept .* append_row(0, time_effect[1:T - 1]);
      effects_density += 0.5 * (sum(log(own ./ total)) - dot_product(own, square(step)));
      level = dot_product(time_share, time_effect);
    }
    if (A > 0) {
      vector[A] centre = rep_vector(0, A);
      vector[A] own = rep_vector(inv_square(sigma[1]), A);
      if (L > 0) {
        int start = 1;
        for (c in 1:C) {
          int stop = start + component_size[c] - 1;
          real average = mean(smooth_raw[start:stop]);
          smooth[start:stop] = (smooth_raw[start:stop] - average) .* unscale[start:stop];
          effects_density -= 0.5 * component_size[c] * square(average);  // Unused, but proper.
          start = stop + 1;
        }
        effects_density -= 0.5 * dot_self(smooth_raw[first] - smooth_raw[second]);
        centre[1:L] = sigma[1] * sqrt(rho[1]) * smooth;
        own[1:L] = rep_vector(inv_square(sigma[1]) / (1 - rho[1]), L);
      }
      vector[A] total = own + area_precision;
      vector[A] pull = area_pull - area_x * beta - area_precision * level;
      area_effect = (own .* centre + pull) ./ total + area_raw .* inv_sqrt(total);
      effects_density += 0.5 * (sum(log(own ./ total))
                                - dot_product(own, square(area_effect - centre)));
    }
  }
}
model {
  target += effects_density + normal_lupdf(beta | prior_mean, prior_sd);
  extra_sd ~ normal(0, extra_scale);
  sigma ~ normal(0, area_scale);
  time_sd ~ normal(0, time_scale);

  if (clamped) {
    vector[N] log_count = fmin(log_exposure + X * beta, max_log_count);
    if (negative_binomial) {
      y ~ neg_binomial_2_log(log_count, inv_square(extra_sd[1]));
    } else {
      target += dot_product(counts, log_count) - sum(exp(log_count));
    }
  } else if (A + T == 0) {
    if (negative_binomial) {
      y ~ neg_binomial_2_log_glm(X, log_exposure, beta, inv_square(extra_sd[1]));
    } else {
      y ~ poisson_log_glm(X, log_exposure, beta);
    }
  } else {
    vector[N] rest = log_exposure + (A > 0 ? area_effect[area] : time_effect[period]);
    if (A > 0 && T > 0) {
      rest += time_effect[period];
    }
    if (negative_binomial) {
      y ~ neg_binomial_2_log_glm(X, rest, beta, inv_square(extra_sd[1]));
    } else {
      y ~ poisson_log_glm(X, rest, beta);
    }
  }
}
