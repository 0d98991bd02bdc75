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

enum Job {
    Build(Arc<Workspace>, Inputs),
    Free(Arc<Workspace>),
}

pub struct Background {
    jobs: Sender<Job>,
    pub results: Receiver<Built>,
}

impl Background {
    pub fn start() -> Background {
        let ((jobs, queue), (done, results)) = (unbounded(), unbounded());
        thread::spawn(move || {
            for job in queue {
                match job {
                    Job::Build(earlier, inputs) => {
                        let build = AssertUnwindSafe(|| earlier.refreshed(inputs.clone()));
                        let _ = done.send(catch_unwind(build).map_err(|_| inputs));
                    }
                    Job::Free(workspace) => drop(workspace),
                }
            }
        });
        Background { jobs, results }
    }

    pub fn build(&self, earlier: Arc<Workspace>, inputs: Inputs) {
        self.send(Job::Build(earlier, inputs));
    }

    /// Freeing a large index takes longer than most requests do.
    pub fn free(&self, workspace: Arc<Workspace>) {
        self.send(Job::Free(workspace));
    }

    fn send(&self, job: Job) {
        self.jobs.send(job).expect("the thread outlives every panic");
    }
}
