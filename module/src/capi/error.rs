//! `mp_error`: a fault, with its texts in the form that C reads.

use std::cell::OnceCell;
use std::ffi::{CStr, CString, c_char};
use std::ptr;

use multiprogs_vm::Fault;

use super::raw::{CText, Out, c_string};

/// What a function that can fail returns: null, or an error that C must free.
pub type Status = Option<Box<Error>>;

pub struct Error {
    pub fault: Fault,
    /// Made when C first asks. An error that only passes through a builtin never needs them.
    texts: OnceCell<Texts>,
}

struct Texts {
    message: CString,
    report: CString,
    /// The progs, function and file of each frame.
    frames: Vec<(CString, CString, Option<CString>)>,
}

/// `mp_frame`.
#[repr(C)]
pub struct Frame {
    progs: *const c_char,
    function: *const c_char,
    file: *const c_char,
    line: u32,
    statement: u32,
}

#[inline]
pub fn status(result: Result<(), Fault>) -> Status {
    result.err().map(|fault| Box::new(Error { fault, texts: OnceCell::new() }))
}

impl Error {
    fn texts(&self) -> &Texts {
        let names = |frame: &multiprogs_vm::Frame| {
            (c_string(&frame.progs), c_string(&frame.function), frame.file.as_ref().map(c_string))
        };
        self.texts.get_or_init(|| Texts {
            message: c_string(self.fault.cause()),
            report: c_string(&self.fault),
            frames: self.fault.stack().iter().map(names).collect(),
        })
    }
}

pub extern "C" fn new_error(message: CText) -> Status {
    let message = message.bytes("an error's message");
    status(message.and_then(|message| Err(Fault::host(String::from_utf8_lossy(message)))))
}

pub extern "C" fn free_error(error: Status) {
    drop(error);
}

pub extern "C" fn error_message(error: Option<&Error>) -> *const c_char {
    error.map_or(c"", |error| &error.texts().message).as_ptr()
}

pub extern "C" fn error_report(error: Option<&Error>) -> *const c_char {
    error.map_or(c"", |error| &error.texts().report).as_ptr()
}

pub extern "C" fn error_frame(error: Option<&Error>, index: u32, out: Out<Frame>) -> bool {
    let frame = error.and_then(|error| {
        let frame = error.fault.stack().get(index as usize)?;
        let (progs, function, file) = &error.texts().frames[index as usize];
        Some(Frame {
            progs: progs.as_ptr(),
            function: function.as_ptr(),
            file: file.as_deref().map_or(ptr::null(), CStr::as_ptr),
            line: frame.line.unwrap_or(0),
            statement: frame.site.statement,
        })
    });
    frame.map(|frame| out.offer(frame)).is_some()
}
