//! Chooses the file format, or says what does not fit it.

use multiprogs_dat::Format;

use super::layout::Layout;
use crate::codegen::object::Object;
use crate::diagnostic::Report;
use crate::program::MAX_WORDS;
use crate::source::Span;
use crate::{Code, Target};

/// id's engines read an operand as a signed number.
pub const PORTABLE_GLOBALS: u64 = 1 << 15;
const NARROW_WORDS: u64 = 1 << 16;
const MAX_GLOBALS: u64 = 2 * MAX_WORDS as u64;

/// Version 6 is never given up unasked.
pub fn choose_format(
    object: &Object,
    layout: &Layout,
    target: Target,
    report: &mut Report,
) -> Option<Format> {
    if layout.words > MAX_GLOBALS {
        let message = format!(
            "the globals take {} words ({}), and no format has room for more than {MAX_GLOBALS}",
            layout.words,
            layout.breakdown()
        );
        report.add(Code::Overflow, None, message).help("make its arrays smaller");
        return None;
    }
    match (narrow_overflow(object, layout), target) {
        (None, Target::Fte | Target::DarkPlaces) => Some(Format::V7),
        (Some(_), Target::Fte | Target::DarkPlaces) => Some(Format::V7Wide),
        (None, Target::Standard) => {
            if layout.words > PORTABLE_GLOBALS {
                let message = format!(
                    "the globals take {} words, and some engines stop at {PORTABLE_GLOBALS}",
                    layout.words
                );
                report.add(Code::ManyGlobals, None, message);
            }
            Some(Format::V6)
        }
        (Some((span, message)), Target::Standard) => {
            report.add(Code::Overflow, span, message);
            None
        }
    }
}

/// The first thing that 16 bits cannot hold. Every word of a field has a global, so fields fit.
fn narrow_overflow(object: &Object, layout: &Layout) -> Option<(Option<Span>, String)> {
    if layout.words > NARROW_WORDS {
        let message = format!(
            "the globals take {} words ({}), and version 6 has room for {NARROW_WORDS}",
            layout.words,
            layout.breakdown()
        );
        return Some((None, message));
    }
    let long_routines =
        object.routines.iter().filter(|routine| routine.code.len() > i16::MAX as usize);
    let mut code =
        long_routines.flat_map(|routine| object.code[routine.code.clone()].iter().enumerate());
    code.find_map(|(index, instruction)| {
        let distance = instruction.target()?.abs_diff(index);
        let message = || {
            format!("a jump here spans {distance} statements, and version 6 allows {}", i16::MAX)
        };
        let span = Span { start: instruction.position, end: instruction.position };
        (distance > i16::MAX as usize).then(|| (Some(span), message()))
    })
}
