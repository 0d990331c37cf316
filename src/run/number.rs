//! A number as a program printed it, and how far rounding may move it.

/// The relative error that is put down to rounding, where both numbers have the digits of single precision.
const SINGLE: f64 = 1e-5;
/// The same where one has more.
const DOUBLE: f64 = 1e-10;
/// How far apart two spellings of one single-precision value can be.
const SPELLING: f64 = 1.2e-7;
/// The last digit may differ by one, if that is no more than this share of the value.
const LAST_DIGIT: f64 = 0.01;

pub(super) struct Printed {
    pub(super) value: f64,
    /// Its value if it is spelt as an integer, which a real may be too short to hold.
    whole: Option<i128>,
    significant_digits: usize,
    decimals: i32,
    exponent: i32,
}

impl Printed {
    pub(super) fn read(token: &str) -> Option<Self> {
        let token = token.to_ascii_lowercase().replace('d', "e");
        let value = token.parse().ok()?;
        let (mantissa, exponent) = token.split_once('e').unwrap_or((&token, "0"));
        let digits = mantissa.trim_start_matches(['+', '-', '0', '.']).bytes().filter(u8::is_ascii_digit);
        Some(Self {
            value,
            whole: token.parse().ok(),
            significant_digits: digits.count(),
            decimals: mantissa.split_once('.').map_or(0, |(_, decimals)| decimals.len() as i32),
            exponent: exponent.parse().unwrap_or(0),
        })
    }

    /// What its last digit stands for.
    pub(super) fn last_place(&self) -> f64 {
        10f64.powi(self.exponent.saturating_sub(self.decimals))
    }

    /// Whether they are within `slack` of each other, or are reals within `tolerance` or else within rounding.
    pub(super) fn agrees(&self, other: &Self, tolerance: Option<f64>, slack: f64) -> bool {
        let (a, b) = (self.value, other.value);
        if !a.is_finite() || !b.is_finite() {
            return a == b || (a.is_nan() && b.is_nan());
        }
        let (apart, size) = ((a - b).abs(), a.abs().max(b.abs()));
        if let Some((a, b)) = self.whole.zip(other.whole) {
            return a == b || (slack > 0.0 && apart <= slack);
        }
        let is_single = self.significant_digits.max(other.significant_digits) <= 9;
        let share = match tolerance {
            Some(tolerance) if is_single => tolerance.max(SPELLING),
            Some(tolerance) => tolerance,
            None if self.decimals > 0
                && self.decimals == other.decimals
                && apart < 1.5 * self.last_place() =>
            {
                LAST_DIGIT
            }
            None if is_single => SINGLE,
            None => DOUBLE,
        };
        apart <= slack.max(share * size)
    }

    /// How gross their difference is: relative to the larger, and greatest where one is no number.
    pub(super) fn gap(&self, other: &Self) -> f64 {
        let gap = (self.value - other.value).abs() / self.value.abs().max(other.value.abs());
        if gap.is_nan() { f64::INFINITY } else { gap }
    }
}
