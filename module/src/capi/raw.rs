//! C's pointers as Rust types. Only C can make one, and the header has it promise that each is
//! null or valid for the length of the call.

use std::ffi::{CStr, CString, c_char};

use multiprogs_vm::Fault;

/// The error for a null pointer, by the name that the header gives it.
#[cold]
pub fn null(name: &str) -> Fault {
    Fault::host(format!("{name} is NULL"))
}

/// A `const char *`.
#[repr(transparent)]
pub struct CText(*const c_char);

impl CText {
    pub fn bytes(&self, name: &str) -> Result<&[u8], Fault> {
        if self.0.is_null() {
            return Err(null(name));
        }
        // SAFETY: it is not null, so it is a C string.
        Ok(unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    pub fn str(&self, name: &str) -> Result<&str, Fault> {
        str::from_utf8(self.bytes(name)?).map_err(|_| Fault::host(format!("{name} is not UTF-8")))
    }
}

/// A pointer to the first of several values, whose count is another argument.
#[repr(transparent)]
pub struct Array<T>(*const T);

impl<T> Array<T> {
    #[inline]
    pub fn take(&self, count: usize, name: &str) -> Result<&[T], Fault> {
        match count {
            0 => Ok(&[]),
            _ if self.0.is_null() => Err(null(name)),
            // SAFETY: it is not null, so it leads to as many values as the caller says.
            _ => Ok(unsafe { std::slice::from_raw_parts(self.0, count) }),
        }
    }
}

/// Where C wants a result. It may be the very memory that holds an argument.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    /// Writes a value, unless C does not want it.
    #[inline]
    pub fn offer(&self, value: T) {
        if !self.0.is_null() {
            // SAFETY: it is not null, so it has room for a `T`.
            unsafe { self.0.write(value) }
        }
    }
}

impl<T: Default> Out<T> {
    /// Writes what `make` gives. If that fails, C finds zero or null there.
    #[inline]
    pub fn fill(&self, make: impl FnOnce() -> Result<T, Fault>) -> Result<(), Fault> {
        if self.0.is_null() {
            return Err(null("the pointer for the result"));
        }
        make().map(|value| self.offer(value)).inspect_err(|_| self.offer(T::default()))
    }
}

/// A text for C, up to its first NUL.
pub fn c_string(text: impl ToString) -> CString {
    CString::new(text.to_string().split('\0').next().unwrap_or_default()).unwrap_or_default()
}
