//! The sine, cosine and arc tangent of floats, in double precision as engines work them out.
//!
//! Mods need these in every frame, and a library's versions branch in ways that a server which has
//! just woken cannot predict. These hardly branch. They use only IEEE arithmetic, and so give the same
//! bits on every system.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, PI};

/// π/2 in two parts. The first has 33 bits, so its products with a count of quarters are exact.
const QUARTER_TURN: [f64; 2] = [1.5707963267341256, 6.077100506506192e-11];
const LARGEST_ANGLE: f32 = 1e6;

/// The arc tangents of 0/8 to 8/8.
const EIGHTHS: [f64; 9] = [
    0.0,
    0.12435499454676144,
    0.24497866312686414,
    0.35877067027057225,
    0.4636476090008061,
    0.5585993153435624,
    0.6435011087932844,
    0.7188299996216245,
    FRAC_PI_4,
];

/// The coefficients of `x^first`, `x^(first + 2)` and so on in the series of the sine and the cosine.
const fn taylor<const N: usize>(first: usize) -> [f64; N] {
    let (mut terms, mut term, mut index) = ([0.0; N], 1.0, 0);
    while index < N {
        let power = first + 2 * index;
        terms[index] = term;
        term /= -(((power + 1) * (power + 2)) as f64);
        index += 1;
    }
    terms
}

#[inline(always)]
fn polynomial<const N: usize>(coefficients: [f64; N], x: f64) -> f64 {
    coefficients.into_iter().rev().reduce(|sum, next| sum * x + next).unwrap_or(0.0)
}

pub fn sin_cos(radians: f32) -> (f32, f32) {
    /// Adding this leaves a number's nearest integer in the lowest bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let x = f64::from(radians);
    if radians.abs() > LARGEST_ANGLE {
        std::hint::cold_path();
        let (sin, cos) = libm::sincos(x);
        return (sin as f32, cos as f32);
    }
    let rounded = x * FRAC_2_PI + ROUNDER;
    let (quarters, quadrant) = (rounded - ROUNDER, rounded.to_bits() as usize);
    let rest = x - quarters * QUARTER_TURN[0] - quarters * QUARTER_TURN[1];
    let sin = (rest * polynomial(const { taylor::<8>(1) }, rest * rest)) as f32;
    let cos = polynomial(const { taylor::<9>(0) }, rest * rest) as f32;
    let by_quadrant = [sin, cos, -sin, -cos];
    (by_quadrant[quadrant % 4], by_quadrant[quadrant.wrapping_add(1) % 4])
}

/// The angle from the x axis to a point, from -π to π.
pub fn atan2(y: f32, x: f32) -> f64 {
    const SERIES: [f64; 7] = [1.0, -1. / 3., 1. / 5., -1. / 7., 1. / 9., -1. / 11., 1. / 13.];
    /// How an angle in the first octant is mirrored into each of the upper four.
    const OCTANTS: [(f64, f64); 4] = [(0.0, 1.0), (FRAC_PI_2, -1.0), (PI, -1.0), (FRAC_PI_2, 1.0)];
    let (sides, is_steep) = ([y.abs(), x.abs()], usize::from(y.abs() > x.abs()));
    let (small, large) = (sides[is_steep], sides[1 - is_steep]);
    let slope = small / large;
    if slope.is_nan() | large.is_infinite() {
        std::hint::cold_path();
        return libm::atan2(y.into(), x.into());
    }
    // Turning back by the nearest angle in the table leaves so little that the series is short.
    let eighths = (slope * 8.0 + 0.5) as u8;
    let (small, large, nearest) = (f64::from(small), f64::from(large), f64::from(eighths) / 8.0);
    let rest = (small - nearest * large) / (large + nearest * small);
    let angle = EIGHTHS[usize::from(eighths)] + rest * polynomial(SERIES, rest * rest);
    let (start, direction) = OCTANTS[is_steep + 2 * usize::from(x.is_sign_negative())];
    (start + direction * angle).copysign(y.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    const ODD: [f32; 8] = [0.0, -0.0, 1.0, -1.0, 1e-42, f32::MAX, f32::INFINITY, f32::NAN];

    fn bits(x: f32) -> Option<u32> {
        (!x.is_nan()).then(|| x.to_bits())
    }

    #[test]
    fn sines_and_cosines_are_the_librarys_to_the_bit() {
        let network = (0..1 << 16).map(|step| (f64::from(step) * PI / 32768.0) as f32);
        let any = (0..=u32::MAX).step_by(40_009).map(f32::from_bits);
        for x in network.chain(any).chain(ODD) {
            let ((sin, cos), expected) = (sin_cos(x), libm::sincos(x.into()));
            assert_eq!(
                [sin, cos].map(bits),
                [expected.0 as f32, expected.1 as f32].map(bits),
                "{x}"
            );
        }
    }

    #[test]
    fn arc_tangents_are_the_librarys_as_floats_and_in_whole_degrees() {
        let numbers: Vec<_> = (-200..=200).map(|step| step as f32 * 1.37).chain(ODD).collect();
        for (&y, &x) in numbers.iter().flat_map(|y| numbers.iter().map(move |x| (y, x))) {
            let seen = |angle: f64| (bits(angle as f32), (angle * 180.0 / PI) as i32);
            assert_eq!(seen(atan2(y, x)), seen(libm::atan2(y.into(), x.into())), "{y} over {x}");
        }
    }
}
