//! `sprintf`: C's conversions `d i x X c s f e g`, and `v` for a vector, with flags, width and
//! precision. A number is a float, but an int for `%i` or after `l`, unless `h` says otherwise.

use bstr::ByteSlice;
use multiprogs_vm::{Call, Fault, Str, Text, Vector};

use super::table::append;
use crate::text::Buffer;

/// The most that a width or a precision counts for.
const MAX_WIDTH: usize = 4096;
const DEFAULT_PRECISION: usize = 6;

/// What stands between a `%` and its conversion.
struct Directive<'a> {
    flags: &'a [u8],
    width: usize,
    precision: Option<usize>,
    /// The last of the letters that say whether the number is an int.
    length: Option<u8>,
}

pub fn sprintf(call: &Call) -> Result<Str, Fault> {
    let format: Text = call.get(0)?;
    let (mut rest, mut text, mut argument) = (&format[..], Buffer::new(), 0);
    while let Some((literal, after)) = rest.split_once_str("%") {
        append(&mut text, literal)?;
        rest = after;
        let directive = Directive::take(&mut rest);
        let conversion = rest.split_off_first().copied();
        argument += usize::from(conversion != Some(b'%'));
        let piece = conversion.and_then(|conversion| directive.convert(conversion, call, argument));
        let unknown = || Fault::host(format!("sprintf: {format:?} has an unknown conversion"));
        append(&mut text, &piece.ok_or_else(unknown)?)?;
    }
    append(&mut text, rest)?;
    call.vm().string(text)
}

impl<'a> Directive<'a> {
    fn take(rest: &mut &'a [u8]) -> Self {
        let flags = take_while(rest, |byte| b"-+0 #".contains(byte));
        let width = take_number(rest);
        let precision =
            (!take_while(rest, |&byte| byte == b'.').is_empty()).then(|| take_number(rest));
        let length = take_while(rest, |byte| b"hlL".contains(byte)).last().copied();
        Directive { flags, width, precision, length }
    }

    fn convert(&self, conversion: u8, call: &Call, argument: usize) -> Option<Vec<u8>> {
        let is_int = self.length.map_or(conversion == b'i', |length| length != b'h');
        let number: f64 = match is_int {
            true => call.arg::<i32>(argument).into(),
            false => call.arg::<f32>(argument).into(),
        };
        let (places, least) =
            (self.precision.unwrap_or(DEFAULT_PRECISION), self.precision.unwrap_or(0));
        Some(match conversion {
            b'%' => b"%".to_vec(),
            b'c' => self.pad(b"", &[number as u8], b' '),
            b's' => {
                let text = call.vm().text(call.arg(argument));
                self.pad(b"", &text[..text.len().min(self.precision.unwrap_or(usize::MAX))], b' ')
            }
            b'd' | b'i' => {
                let digits = format!("{:0least$.0}", number.abs().trunc());
                self.number(number.trunc() + 0.0, digits)
            }
            b'x' | b'X' => {
                let bits = number as i64 as u32;
                let prefix = if self.flags.contains(&b'#') && bits != 0 { "0x" } else { "" };
                let text = self.pad(
                    prefix.as_bytes(),
                    format!("{bits:0least$x}").as_bytes(),
                    self.filler(),
                );
                if conversion == b'X' { text.to_ascii_uppercase() } else { text }
            }
            b'f' => self.number(number, format!("{:.places$}", number.abs())),
            b'e' => self.number(number, scientific(number.abs(), places, str::to_owned)),
            b'g' => self.number(number, general(number.abs(), places)),
            b'v' => {
                let vector: Vector = call.arg(argument);
                vector.map(f64::from).map(|x| self.number(x, general(x.abs(), places))).join(&b' ')
            }
            _ => return None,
        })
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
            _ if self.flags.contains(&b'-') => [sign, body, &gap(b' ')].concat(),
            b'0' => [sign, &gap(filler), body].concat(),
            _ => [&gap(filler), sign, body].concat(),
        }
    }
}

fn take_while<'a>(rest: &mut &'a [u8], test: impl Fn(&u8) -> bool) -> &'a [u8] {
    let (taken, after) = rest.split_at(rest.iter().take_while(|byte| test(byte)).count());
    *rest = after;
    taken
}

fn take_number(rest: &mut &[u8]) -> usize {
    let digits = take_while(rest, u8::is_ascii_digit).iter();
    digits.fold(0, |sum, digit| MAX_WIDTH.min(sum * 10 + usize::from(digit - b'0')))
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
