// The Poisson and binomial laws: inversion by sequential search for a mean below 10, and otherwise
// Hoermann's (1993) transformed rejection with squeeze, PTRS and BTRS.
#define LEAST_MEAN_FOR_REJECTION 10

// Past this count the search's terms could overflow, and the tail is below the uniform's spacing.
#define LONGEST_SEARCH (sizeof(real) == 8 ? 64 : 36)

// The probability of k + 1 is that of k times (rate - k slope) / (k + 1).
typedef struct {
  real of_zero, rate, slope, most;
} Search;

// Both sides of the comparison are kept multiplied by k!, which saves a division in each step. It
// fails only where rounding has left the sum of all probabilities short of the uniform.
INLINE bool attempt_search(const Search* search, real uniform, real* value) {
  real term = search->of_zero;
  real k = 0;
  while (uniform > term && k < search->most) {
    uniform = (uniform - term) * (k + 1);
    term *= fma(-k, search->slope, search->rate);
    k += 1;
  }
  *value = k;
  return uniform <= term;
}

// With u uniform on (-1/2, 1/2) and margin = 1/2 - |u|, the candidate is the floor of
// (2 a / margin + b) u + centre, whose density is 1 / (a / margin^2 + b). The mean is kept as
// whole + fraction, so that a candidate's distance from it is exact.
typedef struct {
  real a, b, whole, fraction, centre;
  real height;  // Of the hat over that density, in the units of the law's weights.
  real
      squeeze;  // The share of the hat that lies under the law wherever the margin is 0.07 or more.
} Hat;

typedef struct {
  real count, excess;  // The mean is their sum.
  real level, spread;  // It is accepted if level <= spread * weight,
  bool squeezed;       // as is certain if this holds.
} Candidate;

INLINE void centre_hat(Hat* hat, real mean, real shift) {
  hat->whole = floor(mean);
  hat->fraction = mean - hat->whole;
  hat->centre = hat->fraction + shift;
}

INLINE Candidate propose(const Hat* hat, real uniform, mrg31k3p* state) {
  const real v = next_uniform(state);
  const real margin = min(uniform, 1 - uniform);
  const real offset = floor(fma(2 * hat->a / margin + hat->b, uniform - 0.5f, hat->centre));
  const real square = margin * margin;
  const Candidate candidate = {hat->whole + offset, hat->fraction - offset,
                               v * hat->height * square, fma(hat->b, square, hat->a),
                               margin >= AS_REAL(0.07) && v <= hat->squeeze};
  return candidate;
}

typedef struct {
  bool searches;
  Search search;
  Hat hat;
} poisson_plan;

INLINE bool poisson_prepare(poisson_plan* plan, real mean, real second, real third, real* value) {
  if (!(mean >= 0) || isinf(mean)) return settle(value, NAN);
  plan->searches = mean < LEAST_MEAN_FOR_REJECTION;
  if (plan->searches) {
    const Search search = {exp(-mean), mean, 0, LONGEST_SEARCH};
    plan->search = search;
    return true;
  }
  Hat* hat = &plan->hat;
  const real sd = sqrt(mean);
  hat->b = AS_REAL(0.931) + AS_REAL(2.53) * sd;
  hat->a = AS_REAL(-0.059) + AS_REAL(0.02483) * hat->b;
  hat->squeeze = AS_REAL(0.9277) - AS_REAL(3.6224) / (hat->b - 2);
  const real area = AS_REAL(1.1239) + AS_REAL(1.1328) / (hat->b - AS_REAL(3.4));
  hat->height = area * sd * AS_REAL(2.5066282746310002);  // sqrt(2 pi)
  // With the shift of 0.43 that is often used, the law would pass the hat by 0.6% in places.
  centre_hat(hat, mean, AS_REAL(0.445));
  return true;
}

INLINE bool poisson_attempt(const poisson_plan* plan, mrg31k3p* state, real* value) {
  const real uniform = next_fine_uniform(state);
  if (plan->searches) return attempt_search(&plan->search, uniform, value);
  const Candidate c = propose(&plan->hat, uniform, state);
  *value = c.count;
  if (c.count < 0) return false;
  return c.squeezed || c.level <= c.spread * exp(poisson_log_weight(c.count, c.excess));
}

// The rarer outcome is the one that is counted.
typedef struct {
  bool searches, counts_failures;
  real size, at_mode;
  Search search;
  Hat hat;
} binomial_plan;

// A binomial probability is proportional to the Poisson ones of its successes and its failures.
INLINE real binomial_log_weight(real size, real count, real excess) {
  return poisson_log_weight(count, excess) + poisson_log_weight(size - count, -excess);
}

INLINE bool binomial_prepare(binomial_plan* plan, real size, real prob, real third, real* value) {
  if (!(size >= 0 && size == floor(size) && prob >= 0 && prob <= 1) || isinf(size)) {
    return settle(value, NAN);
  }
  plan->size = size;
  plan->counts_failures = prob > 0.5f;
  const real p = min(prob, 1 - prob);
  const real mean = size * p;
  plan->searches = mean < LEAST_MEAN_FOR_REJECTION;
  if (plan->searches) {
    const real odds = p / (1 - p);
    const Search search = {exp(size * log1p(-p)), size * odds, odds,
                           min(size, (real)LONGEST_SEARCH)};
    plan->search = search;
    return true;
  }
  Hat* hat = &plan->hat;
  const real sd = sqrt(mean * (1 - p));
  hat->b = AS_REAL(1.15) + AS_REAL(2.53) * sd;
  hat->a = AS_REAL(-0.0873) + AS_REAL(0.0248) * hat->b + AS_REAL(0.01) * p;
  const real reciprocal = 1 / hat->b;
  hat->squeeze = AS_REAL(0.92) - AS_REAL(4.2) * reciprocal;
  hat->height = (AS_REAL(2.83) + AS_REAL(5.1) * reciprocal) * sd;
  centre_hat(hat, mean, 0.5f);
  const real to_mode = floor(hat->fraction + p);
  plan->at_mode = binomial_log_weight(size, hat->whole + to_mode, hat->fraction - to_mode);
  return true;
}

INLINE bool binomial_attempt(const binomial_plan* plan, mrg31k3p* state, real* value) {
  const real uniform = next_fine_uniform(state);
  real count;
  if (plan->searches) {
    if (!attempt_search(&plan->search, uniform, &count)) return false;
  } else {
    const Candidate c = propose(&plan->hat, uniform, state);
    count = c.count;
    if (count < 0 || count > plan->size) return false;
    if (!c.squeezed) {
      const real weight = exp(binomial_log_weight(plan->size, count, c.excess) - plan->at_mode);
      if (!(c.level <= c.spread * weight)) return false;
    }
  }
  *value = plan->counts_failures ? plan->size - count : count;
  return true;
}
