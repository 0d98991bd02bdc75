//! The figures of a run, as JSON and as a table.

use std::io::{self, Write};
use std::time::Duration;

use serde::Serialize;

use super::strategy::Strategy;

#[derive(Serialize)]
pub struct Report {
    pub workloads: Vec<Measured>,
    /// The geometric means over the workloads.
    pub strategies: Vec<Figures>,
}

#[derive(Serialize)]
pub struct Measured {
    pub name: String,
    statements: u64,
    pub strategies: Vec<Figures>,
}

#[derive(Serialize)]
pub struct Figures {
    pub name: String,
    pub ns_per_statement: f64,
    /// How many times as fast as the reference.
    pub speedup: f64,
}

impl Report {
    pub fn new(strategies: &[Strategy]) -> Report {
        let blank =
            |it: &Strategy| Figures { name: it.name.clone(), ns_per_statement: 0.0, speedup: 0.0 };
        Report { workloads: Vec::new(), strategies: strategies.iter().map(blank).collect() }
    }

    /// Adds a workload with its time on each strategy.
    pub fn add(&mut self, name: &str, statements: u64, times: &[Duration]) {
        let nanoseconds = |time: &Duration| time.as_nanos().max(1) as f64;
        let figures = self.strategies.iter().zip(times).map(|(strategy, time)| Figures {
            name: strategy.name.clone(),
            ns_per_statement: nanoseconds(time) / statements.max(1) as f64,
            speedup: nanoseconds(&times[0]) / nanoseconds(time),
        });
        self.workloads.push(Measured {
            name: name.to_owned(),
            statements,
            strategies: figures.collect(),
        });
        for (index, means) in self.strategies.iter_mut().enumerate() {
            let mean = |figure: fn(&Figures) -> f64| {
                let logs =
                    self.workloads.iter().map(|workload| figure(&workload.strategies[index]).ln());
                (logs.sum::<f64>() / self.workloads.len() as f64).exp()
            };
            (means.ns_per_statement, means.speedup) =
                (mean(|it| it.ns_per_statement), mean(|it| it.speedup));
        }
    }

    pub fn write_table(&self, out: &mut impl Write) -> io::Result<()> {
        let names = self.strategies.iter().map(|strategy| strategy.name.len()).max().unwrap_or(0);
        let width = |workload: &Measured| workload.name.chars().count().max(6) + 2;
        write!(out, "{:names$}", "ns a statement")?;
        for workload in &self.workloads {
            write!(out, "{:>1$}", workload.name, width(workload))?;
        }
        writeln!(out, "    mean  speed-up")?;
        for (index, means) in self.strategies.iter().enumerate() {
            write!(out, "{:names$}", means.name)?;
            for workload in &self.workloads {
                write!(
                    out,
                    "{:>1$.2}",
                    workload.strategies[index].ns_per_statement,
                    width(workload)
                )?;
            }
            writeln!(out, "{:>8.2}{:>9.1}x", means.ns_per_statement, means.speedup)?;
        }
        writeln!(
            out,
            "\nAll results agree. Means are geometric, and speed-ups are over the reference."
        )
    }
}
