// The gamma law by the method of Marsaglia and Tsang (2000), and those that are built on it:
// chi-squared, beta and t. A non-central one mixes shapes by a Poisson law, or shifts its normal.

// A shape below 1 is drawn as shape + 1, and the result multiplied by uniform^(1 / shape).
typedef struct {
  real shape, d, c;
} Shape;

// The number body * exp(log_uniform / shape), in parts because it may underflow.
typedef struct {
  real body, log_uniform;
} Gamma;

INLINE Shape shape_of(real shape) {
  const real d = shape + (shape < 1 ? (real)2 / 3 : (real)-1 / 3);
  const Shape made = {shape, d, rsqrt(d) * ((real)1 / 3)};
  return made;
}

// The candidate is d (1 + t)^3 with t = c z. The published test, z^2 / 2 + d - d v + d log(v) for
// v = (1 + t)^3, is rearranged so that no terms of the size of d cancel.
INLINE bool attempt_gamma(const Shape* shape, mrg31k3p* state, Gamma* gamma) {
  const real z = next_normal(state);
  const real u = next_uniform(state);
  const real t = shape->c * z;
  const real square = z * z;
  if (t <= -1) return false;
  if (u >= 1 - AS_REAL(0.0331) * square * square) {
    const real log_ratio =
        square * fma(t, (real)-1 / 9, (real)1 / 6) - 3 * (shape->d * log1p_shortfall(t));
    if (u >= exp(log_ratio)) return false;
  }
  // Near 1, forming 1 + t would round away digits of t.
  const real root = 1 + t;
  gamma->body = fabs(t) < 0.25f ? fma(shape->d, t * fma(t, t + 3, 3), shape->d)
                                : shape->d * (root * root * root);
  gamma->log_uniform = shape->shape < 1 ? log(next_fine_uniform(state)) : 0;
  return true;
}

INLINE Gamma next_gamma(const Shape* shape, mrg31k3p* state) {
  Gamma gamma;
  while (!attempt_gamma(shape, state, &gamma)) {
  }
  return gamma;
}

// The factor is applied in halves, since a large scale may bring back what it would lose alone.
INLINE real scaled_gamma(Gamma gamma, real shape, real scale) {
  if (shape >= 1) return gamma.body * scale;
  const real half_factor = exp(gamma.log_uniform / (2 * shape));
  return (gamma.body * half_factor) * (half_factor * scale);
}

// x / (x + y) for gamma numbers of shapes a and b, which are not both 0.
INLINE real gamma_share(Gamma x, real a, Gamma y, real b) {
  if (a == 0 || b == 0) return a != 0;
  real odds = y.body / x.body;
  const real least = min(a, b);
  if (least < 1) odds *= exp((y.log_uniform * (least / b) - x.log_uniform * (least / a)) / least);
  const real smaller = min(odds, (real)1) / (1 + odds);
  return odds < 1 ? 1 - smaller : smaller;
}

typedef struct {
  Shape shape;
  real scale;
} gamma_plan;

INLINE bool gamma_prepare(gamma_plan* plan, real shape, real scale, real third, real* value) {
  if (isnan(shape) || isnan(scale)) return settle(value, NAN);
  if (shape == 0 || scale == 0) return settle(value, 0);
  if (shape < 0 || scale < 0) return settle(value, NAN);
  if (isinf(shape) || isinf(scale)) return settle(value, INFINITY);
  plan->shape = shape_of(shape);
  plan->scale = scale;
  return true;
}

INLINE bool gamma_attempt(const gamma_plan* plan, mrg31k3p* state, real* value) {
  Gamma gamma;
  if (!attempt_gamma(&plan->shape, state, &gamma)) return false;
  *value = scaled_gamma(gamma, plan->shape.shape, plan->scale);
  return true;
}

#define chisq_plan gamma_plan
#define chisq_attempt gamma_attempt

INLINE bool chisq_prepare(chisq_plan* plan, real df, real second, real third, real* value) {
  return isinf(df) ? settle(value, NAN) : gamma_prepare(plan, df / 2, 2, 0, value);
}

typedef struct {
  Shape a, b;
} beta_plan;

INLINE bool beta_prepare(beta_plan* plan, real a, real b, real third, real* value) {
  if (!(a >= 0 && b >= 0)) return settle(value, NAN);
  if (isinf(a) || isinf(b)) return settle(value, a == b ? 0.5f : a > b);
  plan->a = shape_of(a);
  plan->b = shape_of(b);
  return true;
}

// Two shapes of 0 are the limit in which 0 and 1 are equally likely.
INLINE bool beta_attempt(const beta_plan* plan, mrg31k3p* state, real* value) {
  const Gamma x = next_gamma(&plan->a, state);
  const Gamma y = next_gamma(&plan->b, state);
  const bool is_coin = plan->a.shape == 0 && plan->b.shape == 0;
  *value =
      is_coin ? x.log_uniform > y.log_uniform : gamma_share(x, plan->a.shape, y, plan->b.shape);
  return true;
}

typedef struct {
  Shape half_df;
  real shift;
} t_plan;

INLINE bool t_prepare(t_plan* plan, real df, real shift, real third, real* value) {
  if (!(df > 0)) return settle(value, NAN);
  plan->half_df = shape_of(df / 2);
  plan->shift = shift;
  return true;
}

INLINE bool t_attempt(const t_plan* plan, mrg31k3p* state, real* value) {
  const real shape = plan->half_df.shape;
  real factor = 1;
  if (!isinf(shape)) {
    Gamma gamma;
    if (!attempt_gamma(&plan->half_df, state, &gamma)) return false;
    factor = sqrt(shape) * rsqrt(gamma.body);
    if (shape < 1) factor = shape > 0 ? factor * exp(gamma.log_uniform / (-2 * shape)) : INFINITY;
  }
  *value = (next_normal(state) + plan->shift) * factor;
  return true;
}

#define noncentral_t_plan t_plan
#define noncentral_t_attempt t_attempt

INLINE bool noncentral_t_prepare(t_plan* plan, real df, real ncp, real third, real* value) {
  return isinf(df) || isnan(ncp) ? settle(value, NAN) : t_prepare(plan, df, ncp, 0, value);
}

// A gamma law whose shape is `least` plus a Poisson number.
typedef struct {
  real least;
  poisson_plan extra;
} Mixture;

INLINE bool prepare_mixture(Mixture* mixture, real least, real ncp, real* value) {
  if (!(least >= 0)) return settle(value, NAN);
  mixture->least = least;
  return poisson_prepare(&mixture->extra, ncp / 2, 0, 0, value);
}

INLINE Shape next_shape(const Mixture* mixture, mrg31k3p* state) {
  real extra;
  while (!poisson_attempt(&mixture->extra, state, &extra)) {
  }
  return shape_of(mixture->least + extra);
}

typedef Mixture noncentral_chisq_plan;

INLINE bool noncentral_chisq_prepare(Mixture* plan, real df, real ncp, real third, real* value) {
  if (!prepare_mixture(plan, df / 2, ncp, value)) return false;
  return !isinf(df) || settle(value, INFINITY);
}

INLINE bool noncentral_chisq_attempt(const Mixture* plan, mrg31k3p* state, real* value) {
  const Shape shape = next_shape(plan, state);
  *value = shape.shape == 0 ? 0 : scaled_gamma(next_gamma(&shape, state), shape.shape, 2);
  return true;
}

typedef struct {
  Mixture a;
  Shape b;
} noncentral_beta_plan;

INLINE bool noncentral_beta_prepare(noncentral_beta_plan* plan, real a, real b, real ncp,
                                    real* value) {
  if (!(b >= 0) || isinf(a) || isinf(b)) return settle(value, NAN);
  plan->b = shape_of(b);
  return prepare_mixture(&plan->a, a, ncp, value);
}

INLINE bool noncentral_beta_attempt(const noncentral_beta_plan* plan, mrg31k3p* state,
                                    real* value) {
  const Shape a = next_shape(&plan->a, state);
  const Gamma x = next_gamma(&a, state);
  const Gamma y = next_gamma(&plan->b, state);
  *value = a.shape == 0 && plan->b.shape == 0 ? NAN : gamma_share(x, a.shape, y, plan->b.shape);
  return true;
}
