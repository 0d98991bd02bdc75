//! A thread that leaves no trace in the one that starts it.
//!
//! `std::thread::spawn` gives its caller a thread-local destructor, and the system never unloads a
//! library that has one pending. A game module would then outlive its map.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;

/// It is joined on drop.
pub(super) struct Thread(libc::pthread_t);

impl Thread {
    /// `None` if the system will not start one.
    pub fn spawn<F: FnOnce() + Send + 'static>(work: F) -> Option<Thread> {
        let (work, mut id) = (Box::into_raw(Box::new(work)), MaybeUninit::uninit());
        // SAFETY: the box goes to `run` if the thread starts, which also sets `id`.
        unsafe {
            if libc::pthread_create(id.as_mut_ptr(), ptr::null(), run::<F>, work.cast()) != 0 {
                drop(Box::from_raw(work));
                return None;
            }
            Some(Thread(id.assume_init()))
        }
    }
}

extern "C" fn run<F: FnOnce()>(work: *mut c_void) -> *mut c_void {
    // SAFETY: `spawn` gave up this box.
    let work = unsafe { Box::from_raw(work.cast::<F>()) };
    // A panic has been printed by now, and must not take the server with it.
    let _ = panic::catch_unwind(AssertUnwindSafe(work));
    ptr::null_mut()
}

impl Drop for Thread {
    fn drop(&mut self) {
        // SAFETY: it was started, and nothing else joins or detaches it.
        unsafe { libc::pthread_join(self.0, ptr::null_mut()) };
    }
}
