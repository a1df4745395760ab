//! The roots `σ` of the secular equation `1 + Σ zᵢ² / (dᵢ² - σ²) = 0`.
//!
//! There is one above each pole `dᵢ`. Its square is sought as an offset from that of the nearer pole,
//! so that its distance to every pole has full precision. Each step fits one pole to the terms on
//! either side, by value and slope, and takes the root of that model: Li's middle way (1993). A step
//! that leaves the bracket is replaced by bisection.

/// Far more than the steps of a linear convergence down to the least weight.
const MAX_STEPS: usize = 400;

/// The sum of the terms at the offset `x`, and its derivative.
fn terms(gaps: &[f64], weights: &[f64], x: f64) -> (f64, f64) {
    let ratios = gaps.iter().zip(weights).map(|(gap, weight)| (weight / (gap - x), weight));
    ratios.fold((0.0, 0.0), |(sum, slope), (ratio, weight)| {
        (sum + ratio * weight, slope + ratio * ratio)
    })
}

/// The root above pole `index` of the ascending `poles`. `gaps` gets each `dᵢ² - σ²`.
pub(super) fn root(poles: &[f64], weights: &[f64], index: usize, gaps: &mut [f64]) -> f64 {
    let measure_from = |origin: f64, gaps: &mut [f64]| {
        gaps.iter_mut().zip(poles).for_each(|(gap, pole)| *gap = (pole - origin) * (pole + origin));
        origin
    };
    let sides = |gaps: &[f64], x: f64| {
        [terms(&gaps[..=index], weights, x), terms(&gaps[index + 1..], &weights[index + 1..], x)]
    };
    let mut origin = measure_from(poles[index], gaps);
    let width = gaps.get(index + 1).copied();
    let mut x = width.map_or_else(|| weights.iter().map(|z| z * z).sum(), |width| width / 2.0);
    let (mut low, mut high, mut found) = (0.0, x, sides(gaps, x));
    if width.is_some() && 1.0 + found[0].0 + found[1].0 < 0.0 {
        origin = measure_from(poles[index + 1], gaps);
        (x, low, high) = (-x, -x, 0.0);
    }
    for _ in 0..MAX_STEPS {
        let [(below, below_slope), (above, above_slope)] = found;
        let value = 1.0 + below + above;
        if value.abs() <= 2.0 * f64::EPSILON * (1.0 - below + above) {
            break;
        }
        *(if value < 0.0 { &mut low } else { &mut high }) = x;
        let (down, up) = (gaps[index] - x, gaps.get(index + 1).map_or(0.0, |gap| gap - x));
        let constant = value - down * below_slope - up * above_slope;
        let (lower, upper) = (down * down * below_slope, up * up * above_slope);
        let next = match width {
            None => lower / constant,
            Some(width) if x > 0.0 => model_root(constant, lower, upper, width),
            Some(width) => -model_root(-constant, upper, lower, width),
        };
        let is_inside = |x: f64| low < x && x < high;
        let step = if is_inside(next) { next } else { low.midpoint(high) };
        if (next - x).abs() <= 2.0 * f64::EPSILON * x.abs() || !is_inside(step) {
            break;
        }
        (x, found) = (step, sides(gaps, step));
    }
    gaps.iter_mut().for_each(|gap| *gap -= x);
    (origin * origin + x).sqrt()
}

/// The root between 0 and `width` of `constant - near / x + far / (width - x)`.
fn model_root(constant: f64, near: f64, far: f64, width: f64) -> f64 {
    let linear = constant * width + near + far;
    let radical = ((constant * width - near + far).powi(2) + 4.0 * near * far).sqrt();
    if linear > 0.0 {
        2.0 * near * width / (linear + radical)
    } else {
        (linear - radical) / (2.0 * constant)
    }
}
