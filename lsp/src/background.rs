//! The thread that builds, so that the server goes on answering meanwhile.
//!
//! It lasts as long as the server. With a new thread for each build, the C library would spread the
//! builds over many heaps and keep them all.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;

use crossbeam_channel::{Receiver, Sender, unbounded};

use crate::workspace::{Inputs, Workspace};

/// A new workspace, or the inputs on which the compiler panicked.
pub type Built = Result<Workspace, Inputs>;

pub struct Background {
    jobs: Sender<(Arc<Workspace>, Inputs)>,
    pub results: Receiver<Built>,
}

impl Background {
    pub fn start() -> Background {
        let ((jobs, queue), (done, results)) =
            (unbounded::<(Arc<Workspace>, Inputs)>(), unbounded());
        thread::spawn(move || {
            for (earlier, inputs) in queue {
                let built = catch_unwind(AssertUnwindSafe(|| earlier.refreshed(inputs.clone())));
                drop(earlier);
                let _ = done.send(built.map_err(|_| inputs));
            }
        });
        Background { jobs, results }
    }

    pub fn build(&self, earlier: Arc<Workspace>, inputs: Inputs) {
        self.jobs.send((earlier, inputs)).expect("the thread outlives every panic");
    }
}
