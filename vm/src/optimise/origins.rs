//! Which statement each instruction comes from, so that a fault names what the reference engine would.

use crate::Site;

/// A statement of the function or of one inlined into it. They count up in program order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Origin(pub u32);

/// The origins of one body. It is kept as long as the code, and most bodies need a single run.
#[derive(Clone, Default)]
pub(crate) struct Origins {
    runs: Vec<Run>,
    count: u32,
}

/// Origins in a row, of statements in a row.
#[derive(Clone, Copy)]
struct Run {
    first: Origin,
    site: Site,
    /// The call through which they were inlined.
    call: Option<Origin>,
}

impl Run {
    #[inline]
    fn site_of(self, origin: Origin) -> Site {
        Site { statement: self.site.statement + (origin.0 - self.first.0), ..self.site }
    }
}

impl Origins {
    pub fn count(&self) -> usize {
        self.count as usize
    }

    #[inline]
    pub fn add(&mut self, site: Site, call: Option<Origin>) -> Origin {
        let origin = Origin(self.count);
        self.count += 1;
        if !self.runs.last().is_some_and(|run| run.call == call && run.site_of(origin) == site) {
            self.runs.push(Run { first: origin, site, call });
        }
        origin
    }

    /// The site of an origin, and then that of each inlined call around it.
    pub fn sites(&self, origin: Origin) -> impl Iterator<Item = Site> {
        let run = |origin| self.runs[self.runs.partition_point(|run| run.first <= origin) - 1];
        let chain = std::iter::successors(Some(origin), move |&inner| run(inner).call);
        chain.map(move |origin| run(origin).site_of(origin))
    }

    pub fn clear(&mut self) {
        self.runs.clear();
        self.count = 0;
    }
}
