//! `sprintf`: C's conversions, and `v` for a vector, with flags, width, precision and positions.
//!
//! A number is a float, but an int for `%i` or after `l`, unless `h` says otherwise. After `q` it
//! has 64 bits. As in DarkPlaces and FTE, the result ends at a conversion that is none of these.

use multiprogs_dat::truncate;
use multiprogs_vm::{Call, Fault, Str, Text, Variant, Vector};

use super::table::append;
use crate::text::Buffer;

/// The most that a width or a precision counts for.
const MAX_WIDTH: usize = 4096;
const DEFAULT_PRECISION: usize = 6;

/// What is left of a format, and of its arguments.
struct Reader<'a> {
    call: &'a Call<'a>,
    rest: &'a [u8],
    /// The last argument that was taken in its turn.
    last_argument: usize,
}

/// What stands between a `%` and its conversion.
struct Directive<'a> {
    flags: &'a [u8],
    is_left_aligned: bool,
    width: usize,
    precision: Option<usize>,
    /// The letters that give the type of the number.
    length: &'a [u8],
    argument: Variant,
}

pub fn sprintf(call: &Call) -> Result<Str, Fault> {
    let (format, mut text): (Text, _) = (call.get(0)?, Buffer::new());
    let mut reader = Reader { call, rest: &format, last_argument: 0 };
    loop {
        append(&mut text, reader.take_while(|&byte| byte != b'%'))?;
        let Some(piece) = reader.conversion() else { return call.vm().string(text) };
        append(&mut text, &piece)?;
    }
}

impl<'a> Reader<'a> {
    /// Carries out the next `%`, unless there is none or it is not understood.
    fn conversion(&mut self) -> Option<Vec<u8>> {
        self.rest = self.rest.strip_prefix(b"%")?;
        if self.skip(b'%') {
            return Some(b"%".to_vec());
        }
        let position = self.position();
        let flags = self.take_while(|byte| b"-+0 #".contains(byte));
        let width = self.size();
        let precision = self.skip(b'.').then(|| self.size());
        let directive = Directive {
            flags,
            is_left_aligned: width < 0 || flags.contains(&b'-'),
            width: MAX_WIDTH.min(width.unsigned_abs() as usize),
            precision: precision.and_then(|it| Some(MAX_WIDTH.min(it.try_into().ok()?))),
            length: self.take_while(|byte| b"hlLqjzt".contains(byte)),
            argument: self.argument(position),
        };
        directive.convert(*self.rest.split_off_first()?, self.call)
    }

    /// A number and a `$`, which choose an argument out of turn.
    fn position(&mut self) -> Option<usize> {
        let (start, number) = (self.rest, self.number());
        if number > 0 && self.skip(b'$') {
            return Some(number as usize);
        }
        self.rest = start;
        None
    }

    /// A width or a precision: a number, or a `*` for an argument that holds it.
    fn size(&mut self) -> i32 {
        if !self.skip(b'*') {
            return self.number();
        }
        let position = self.position();
        truncate(self.argument(position).get())
    }

    fn argument(&mut self, position: Option<usize>) -> Variant {
        self.last_argument += usize::from(position.is_none());
        self.call.arg(position.unwrap_or(self.last_argument))
    }

    fn number(&mut self) -> i32 {
        let digits = self.take_while(u8::is_ascii_digit).iter();
        digits.fold(0, |sum, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()))
    }

    fn skip(&mut self, byte: u8) -> bool {
        self.rest.strip_prefix(&[byte]).map(|after| self.rest = after).is_some()
    }

    fn take_while(&mut self, test: impl Fn(&u8) -> bool) -> &'a [u8] {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.iter().take_while(|b| test(b)).count());
        taken
    }
}

impl Directive<'_> {
    fn convert(&self, conversion: u8, call: &Call) -> Option<Vec<u8>> {
        let (whole, number) = self.value(conversion);
        let bits = if self.length.contains(&b'q') { whole as u64 } else { (whole as u32).into() };
        let (places, least) =
            (self.precision.unwrap_or(DEFAULT_PRECISION), self.precision.unwrap_or(0));
        let unsigned = |prefix: &str, digits: String| {
            let prefix = if self.flags.contains(&b'#') && bits != 0 { prefix } else { "" };
            self.pad(prefix.as_bytes(), digits.as_bytes(), self.filler())
        };
        let text = match conversion {
            b'c' => self.pad(b"", &[whole as u8], b' '),
            b's' => {
                let text = call.vm().text(self.argument.get());
                self.pad(b"", &text[..text.len().min(self.precision.unwrap_or(usize::MAX))], b' ')
            }
            b'd' | b'i' => {
                // A float can be too large for `whole`, and a 64-bit int too fine for `number`.
                let digits = match whole {
                    i64::MIN | i64::MAX => format!("{:0least$.0}", number.abs()),
                    _ => format!("{:0least$}", whole.unsigned_abs()),
                };
                self.number(whole as f64, digits)
            }
            b'u' => unsigned("", format!("{bits:0least$}")),
            b'o' => unsigned("0", format!("{bits:0least$o}")),
            b'x' | b'X' => unsigned("0x", format!("{bits:0least$x}")),
            b'f' | b'F' => self.number(number, format!("{:.places$}", number.abs())),
            b'e' | b'E' => self.number(number, scientific(number.abs(), places, str::to_owned)),
            b'g' | b'G' => self.number(number, general(number.abs(), places)),
            b'v' | b'V' => {
                let vector = self.argument.get::<Vector>().map(f64::from);
                vector.map(|x| self.number(x, general(x.abs(), places))).join(&b' ')
            }
            _ => return None,
        };
        Some(if conversion.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text })
    }

    /// The argument as a whole number, and as a real one.
    fn value(&self, conversion: u8) -> (i64, f64) {
        let letter = self.length.iter().rfind(|letter| b"hlL".contains(letter));
        let is_int = letter.map_or(conversion == b'i', |&letter| letter != b'h');
        let [low, high, _] = self.argument.0.map(u64::from);
        let (int, real) = match self.length.contains(&b'q') {
            true => ((high << 32 | low) as i64, f64::from_bits(high << 32 | low)),
            false => (self.argument.get::<i32>().into(), self.argument.get::<f32>().into()),
        };
        if is_int { (int, int as f64) } else { (real as i64, real) }
    }

    fn number(&self, value: f64, digits: String) -> Vec<u8> {
        let asked = [b"+", b" "].into_iter().find(|sign| self.flags.contains(&sign[0]));
        let sign = if value < 0.0 { Some(b"-") } else { asked };
        self.pad(sign.map_or(&[], |sign| sign), digits.as_bytes(), self.filler())
    }

    fn filler(&self) -> u8 {
        if self.flags.contains(&b'0') { b'0' } else { b' ' }
    }

    fn pad(&self, sign: &[u8], body: &[u8], filler: u8) -> Vec<u8> {
        let gap = |filler| vec![filler; self.width.saturating_sub(sign.len() + body.len())];
        match filler {
            _ if self.is_left_aligned => [sign, body, &gap(b' ')].concat(),
            b'0' => [sign, &gap(filler), body].concat(),
            _ => [&gap(filler), sign, body].concat(),
        }
    }
}

/// The digits of a number in scientific notation, and its exponent.
fn split_exponent(size: f64, places: usize) -> (String, i32) {
    let text = format!("{size:.places$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.to_owned(), exponent.parse().unwrap_or(0))
}

fn scientific(size: f64, places: usize, tidy: fn(&str) -> String) -> String {
    let (digits, exponent) = split_exponent(size, places);
    if size.is_finite() { format!("{}e{exponent:+03}", tidy(&digits)) } else { digits }
}

/// This many significant digits, in the notation that suits the size, without trailing zeros.
fn general(size: f64, significant: usize) -> String {
    let trim = |digits: &str| match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits.to_owned(),
    };
    let places = significant.saturating_sub(1);
    match split_exponent(size, places).1 {
        exponent if (-4..=places as i32).contains(&exponent) => {
            trim(&format!("{size:.*}", (places as i32 - exponent) as usize))
        }
        _ => scientific(size, places, trim),
    }
}
